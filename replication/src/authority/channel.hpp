#pragma once

#include "authority/call_targets.hpp"
#include "authority/records.hpp"
#include "reliable/fragmenter.hpp"
#include "reliable/send_queue.hpp"

#include <sheaf/net/detail/bit_view.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace sheaf::detail {

/// One actor on one connection. There may be millions, so whatever is rare is in `ChannelExtras`.
struct Channel {
    ActorRecord* actor = nullptr;  ///< Null while the slot is free.
    Version acked = 0;
    /// Rises with each change of audience, so that an ack can tell which one it confirms.
    std::uint16_t audience_epoch : 12 = 0;
    Audience audience : 2 = 0;
    CloseReason close : 2 = CloseReason::none;
    /// Rises with each use of the slot.
    std::uint8_t generation = 0;
    bool was_sent : 1 = false;
    bool is_waiting : 1 = false;  ///< In one of the table's `PendingChannels`.
    bool audience_unacked : 1 = false;
    bool close_in_flight : 1 = false;
    bool is_held : 1 =
        false;  ///< It sends nothing until the client has loaded its world and closed its actor's last channel.
    bool is_in_first_view : 1 = false;
    bool has_extras : 1 = false;
    bool has_extra_work : 1 = false;  ///< Its extras may hold a pinned bunch or an unsent call.

    bool is_closing() const { return close != CloseReason::none; }
    /// Whether the client has yet to ack some of the actor's state.
    bool is_behind() const { return acked == 0 || audience_unacked || acked < actor->version_for[audience]; }
};

static_assert(sizeof(Channel) <= 16);

/// Shared by all the channels that a multicast goes to.
using SharedCall = std::shared_ptr<const Call>;

/// A bunch that is encoded once and sent, in one or more parts, until all of it is acked. Its channel sends nothing
/// else meanwhile. It carries large updates, and last words that the actor's record will not be there to repeat.
/// Its calls stay in their queue until then, so it can be given up at any time.
struct PinnedBunch {
    explicit PinnedBunch(Fragmenter message) : fragments(std::move(message)) {}

    Fragmenter fragments;
    Version version = 0;
    std::uint16_t audience_epoch = 0;
    bool closes = false;
    std::vector<NetGuid> exports;
    std::uint64_t calls_end = 0;            ///< It holds the unacked reliable calls before this one.
    AudienceSet audiences = all_audiences;  ///< Those who may see all of it.
    std::vector<NetGuid> subobjects;        ///< Those that it holds, but for parting ones.

    bool has_started = false;
    std::unique_ptr<TracedBunch> traced;

    std::size_t bytes() const { return fragments.bytes(); }
};

struct ChannelExtras {
    SendQueue<SharedCall> reliable;
    std::vector<SharedCall> unreliable;
    CallTargets targets;
    std::unique_ptr<PinnedBunch> pinned;

    bool has_unsent_calls() const { return reliable.has_unsent() || !unreliable.empty(); }
    bool has_calls() const { return !reliable.empty() || !unreliable.empty(); }
};

}  // namespace sheaf::detail
