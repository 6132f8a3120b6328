#pragma once

#include "diff/side.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::trace {

/// One change that a bunch carries: an open, a close, a subobject's creation or removal, a value or a call.
struct Change {
    enum class Kind : std::uint8_t { open, create, property, call, remove, close, part };

    Kind kind = Kind::property;
    NetGuid guid;
    std::string name{};
    const Value* value = nullptr;  ///< A property's value, or a call's arguments.
    bool is_reliable = true;
    NetGuid outer{};  ///< Of a creation. Zero for the actor.
};

/// A change that was lost when it was sent.
struct Loss {
    enum class Outcome : std::uint8_t {
        missing,
        repaired,
        moot,     ///< Its object was closed, deleted or hidden first.
        dropped,  ///< An unreliable call.
    };

    const Bunch* bunch = nullptr;
    bool was_late = false;  ///< It came after a newer bunch.
    Change change;
    Outcome outcome = Outcome::missing;
    const Bunch* settled_by = nullptr;
    const Value* held = nullptr;  ///< What the receiver had instead.
};

/// A received bunch that is not as it was sent.
struct Mismatch {
    const Bunch* bunch = nullptr;
    std::string reason;  ///< Safe to print.
};

/// The losses and mismatches in one direction of a connection. It points into both sides' data.
struct Pairing {
    std::uint64_t packets_sent = 0;
    std::uint64_t packets_arrived = 0;
    std::uint64_t bunches_paired = 0;
    std::vector<Loss> losses;  ///< In the order of sending. A repeat of what the receiver had is no loss.
    std::vector<Mismatch> mismatches;
};

Pairing pair_records(const Side& sender, const Side& receiver);

}  // namespace sheaf::trace
