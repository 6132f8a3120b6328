#pragma once

#include "why/class_table.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::trace {

/// What the `object` records say of one object.
struct TracedObject {
    /// Whether an event is about it. One that has no GUID on the event's side is named by its path.
    [[nodiscard]] bool is_named_by(const Event& event) const {
        return event.guid ? event.guid == guid : event.text("path") == path;
    }

    std::string path;
    std::string class_name;
    NetGuid guid;
    NetGuid outer;
    NetGuid actor;
    std::string reason;  ///< Why it does not replicate. Empty if it does.
    std::string blocker;
    std::string blocker_class;
    std::vector<std::string> properties;
    std::uint64_t first_tick = 0;
    std::uint64_t described_at = 0;  ///< The tick of its latest record.
    std::optional<std::uint64_t> gone_at;
    bool is_gone_unseen = false;  ///< It went at some time before `gone_at`, while the trace was not looking.
};

/// One stay of a player in the match.
struct TracedPlayer {
    std::string name;
    std::uint32_t connection = 0;
    std::uint64_t joined_at = 0;
    std::string primary;  ///< The first player of the same client. It differs from `name` only in split screen.
};

/// What `why` was asked.
struct Question {
    const TracedObject* object = nullptr;
    std::string property;            ///< Empty for the object itself, and for a call.
    const TracedRpc* rpc = nullptr;  ///< Null unless it is about a call.
    std::string client;
    std::uint32_t connection = 0;
};

}  // namespace sheaf::trace
