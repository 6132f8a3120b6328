#pragma once

#include "oracle/history.hpp"

#include <string>

namespace sim {

/// The first difference between a client's actor and one of the server's versions. Later kinds are closer matches.
struct Difference {
    enum class Kind : std::uint8_t { value, lacks, surplus, ownership, outer, level, target, hidden, none };

    Kind kind = Kind::none;
    Id object = 0;
    std::size_t field = 0;
    std::uint64_t held = 0;
    std::uint64_t expected = 0;

    explicit operator bool() const { return kind != Kind::none; }
    std::string text() const;
};

/// The ways in which a client may legitimately differ from a version.
struct Allowance {
    /// A placed actor that leaves view is no longer owned here.
    bool is_disowned = false;
    /// Once it has left, it keeps only the subobjects that the level gave it.
    bool is_out_of_view = false;
    /// A hidden default subobject among these keeps its values until it has run its calls.
    std::span<const Id> called{};
    /// An actor that is closing may lack what the client has in another actor, since a close may be older than a move.
    bool is_closing = false;
    /// The client has loaded all and acked all, so a survivor must have reached its level.
    bool has_settled = false;
};

/// Compares `view` with what `client` should have been sent of `version`.
Difference compare(const ActorFacts& view, const Version& version, std::size_t client, const History& history,
                   const Allowance& allowance = {});

/// Whether `held`, taken alone, is what `client` could see of it in `version`.
bool is_unlisted_copy(const ObjectFacts& held, const Version& version, std::size_t client);

}  // namespace sim
