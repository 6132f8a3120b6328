#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/base/value.hpp>
#include <sheaf/observers/export.hpp>
#include <sheaf/replication/detail/bunch_kinds.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

struct TracedExport {
    NetGuid guid;
    NetGuid outer;
    std::string name;
};

struct TracedCall {
    std::string name;
    bool reliable = false;
    Value arguments;  ///< A list.
    /// Of a request. Its answer has the same id as its first argument.
    std::optional<std::uint64_t> request{};
    /// Of a reliable call, and the same in each resend. The server counts them by channel, and a client all in one.
    std::optional<std::uint64_t> id{};
};

struct TracedBlock {
    NetGuid guid;
    std::string class_name;
    BlockKind kind = BlockKind::update;
    NetGuid outer;         ///< Of a create block whose outer is not the actor; else zero, as it is not on the wire.
    std::size_t bits = 0;  ///< With those of its calls.
    /// A reference is its GUID, or 0. A container edit is `{"replace": bool, "set": [{"id", "value"}], "remove":
    /// [id]}`.
    Value::Record properties;
    std::vector<TracedCall> calls;
    std::uint64_t number = 0;  ///< Of a subobject that is created or bound. A move gives it a new one.
    bool is_hidden = false;    ///< Of a removal: the object lives on at the server, where it is hidden or has moved.
    bool has_moved = false;    ///< Of a create block: the server made the object elsewhere, and moved it to this outer.
};

struct TracedPart {
    std::size_t index = 0;
    std::size_t count = 0;
};

/// Reliable bunches that the client holds until it has them all.
struct TracedJoint {
    std::uint64_t id = 0;
    std::size_t parts = 0;
    /// The record was not on the wire. It lists a bunch that the client had held, as it applies the joint.
    bool is_applied = false;
};

/// A run of bits that mean one thing.
struct TracedSpan {
    std::size_t offset = 0;
    std::size_t bits = 0;
    std::string_view what;  ///< A literal.
    NetGuid guid;
    std::string name;
};

struct TracedBits {
    std::size_t bits = 0;
    std::string hex;
    std::vector<TracedSpan> spans;
};

struct TracedPacket {
    std::uint64_t tick = 0;
    bool sent = false;
    std::uint32_t connection = 0;
    std::uint64_t number = 0;
    std::size_t bytes = 0;
};

/// One bunch, or one part of a split bunch, as it was written or read.
struct TracedBunch {
    std::uint64_t tick = 0;  ///< The server's.
    bool sent = false;
    std::uint32_t connection = 0;
    std::uint64_t packet = 0;
    std::optional<std::uint32_t> channel;  ///< A client's calls have none.
    NetGuid actor;                         ///< Zero where the reader cannot know it yet.
    std::size_t bits = 0;
    bool open = false;
    CloseReason close = CloseReason::none;
    bool reliable = false;
    bool superseded = false;         ///< The reader already had newer state, and took only the reliable calls.
    std::optional<TracedPart> part;  ///< Only one part lists the whole bunch's exports and blocks.
    std::vector<TracedExport> exports;
    NetGuid archetype;  ///< These three where the bunch spawns a dynamic actor.
    NetGuid level;
    Value::Record spawn;  ///< The location, rotation, scale and velocity that are not the default.
    std::vector<TracedBlock> blocks;
    /// The same in all fragments and repeats of one reliable bunch. Zero for any other.
    std::uint64_t reliable_id = 0;
    std::optional<TracedJoint> joint{};
    std::vector<std::string> group_kinds{};  ///< These two as in `BunchHeader`.
    std::optional<std::uint32_t> spawn_key{};

    // The rest is only written: `read_bunch_record` leaves it empty.
    bool undescribed = false;  ///< It was encoded before the trace began, so its blocks are not known.
    std::optional<TracedBits> wire;
    std::optional<TracedBits> body;  ///< Of a split or held bunch, on the record that lists its blocks.

    [[nodiscard]] bool was_on_wire() const { return !joint || !joint->is_applied; }
};

/// `destroyed`, `irrelevant` or `travel`; empty for `none`.
SHEAF_OBSERVERS_API std::string_view name_of(CloseReason reason);

/// The bunch as a trace's record.
SHEAF_OBSERVERS_API Value bunch_record(const TracedBunch& bunch);

}  // namespace sheaf::detail
