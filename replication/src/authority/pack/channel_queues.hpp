#pragma once

#include <sheaf/replication/export.hpp>

#include "authority/pack/call_targets.hpp"
#include "authority/util/channel_set.hpp"
#include "reliable/fragmenter.hpp"
#include "reliable/reliable_queue.hpp"

#include <memory>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// Reliable bunches that the client applies at once. None counts as delivered until all are acked.
struct Joint {
    JointTag tag;
    std::vector<ChannelSlot> channels;
    std::size_t bytes = 0;
    std::size_t unacked_parts = 0;
};

/// A bunch that is encoded once and resent, fragment by fragment, until all of it is acked. Its channel sends nothing
/// else meanwhile. It carries what a newer bunch could not replace: an update that is larger than a packet, or the last
/// values and calls of an object that is gone. Its calls stay in their queue too, so it can be abandoned at any time.
struct ReliableBunch {
    Fragmenter fragments;
    Version version = 0;
    std::uint16_t audience_epoch = 0;
    bool closes = false;
    std::uint64_t calls_end = 0;  ///< It holds the unacked reliable calls before this one.
    Condition condition{};        ///< Who may see all of it.
    std::vector<NetGuid> exports;
    std::vector<NetGuid> subobjects;  ///< Those that it has blocks for, except retained ones.
    /// The copies that it was encoded from, whose values the actor's records do not have.
    std::vector<std::shared_ptr<const RetainedObject>> retained{};
    bool has_started = false;
    bool is_bare_close = false;
    std::shared_ptr<Joint> joint{};
    /// Names it in the records of packets. It changes as it joins or leaves a joint, since earlier acks then do not
    /// count.
    std::uint64_t attempt = 0;

    bool is_split() const { return fragments.count() > 1; }
    [[nodiscard]] bool is_held_by_client() const { return is_split() || joint; }
};

/// What one channel has to send besides its actor's newest state.
struct ChannelQueue {
    ReliableQueue<SharedCall> reliable_calls;
    std::vector<SharedCall> unreliable_calls;
    CallTargets targets;
    std::unique_ptr<ReliableBunch> bunch;
    std::uint32_t first_call = 0;  ///< See `BunchHeader::first_call`.
    Version delayed_through = 0;   ///< Changes up to this version may have waited behind a reliable bunch.
    /// The id for a reliable close, once the actor has a newer channel. That may have encoded its own last bunch by
    /// then, and a client ignores an id that is lower than the last on the same wire channel.
    std::uint64_t close_id = 0;

    bool has_unsent_calls() const { return reliable_calls.has_unsent() || !unreliable_calls.empty(); }
    bool has_calls() const { return !reliable_calls.empty() || !unreliable_calls.empty(); }
};

/// One connection's `ChannelQueue`s, and their totals. Most channels never get one.
class SHEAF_REPLICATION_API ChannelQueues {
public:
    ChannelQueues() = default;
    ChannelQueues(const ChannelQueues&) = delete;
    ChannelQueues& operator=(const ChannelQueues&) = delete;

    void grow(std::size_t channel_count);
    /// Makes the queue if need be, and notes that it may get a reliable bunch.
    ChannelQueue& activate(ChannelSlot channel);
    /// For a channel that has just opened.
    void start_calls_at(ChannelSlot channel, std::uint32_t first_call);
    void erase(ChannelSlot channel);

    /// Many connections have no queue at all. Testing that first saves a cache miss in the flags.
    bool has_queue(ChannelSlot channel) const { return !queues_.empty() && with_queue_.contains(channel); }
    ChannelQueue* find(ChannelSlot channel) { return has_queue(channel) ? &queues_.at(channel) : nullptr; }
    const ChannelQueue* find(ChannelSlot channel) const { return has_queue(channel) ? &queues_.at(channel) : nullptr; }
    const ReliableBunch* find_bunch(ChannelSlot channel) const {
        return !queues_.empty() && active_.contains(channel) ? queues_.at(channel).bunch.get() : nullptr;
    }
    /// The channels that have a queue, by rising slot.
    std::vector<ChannelSlot> channels() const;
    /// The channel has no reliable bunch. Until it is activated again, `find_bunch` need not look at its queue.
    void set_idle(ChannelSlot channel) { active_.erase(channel); }

    void add_call(ChannelQueue& queue, const ObjectRecord& target, Roles roles, SharedCall call, bool reliable);
    /// A reliable call whose target `CallTargets::reserve` has kept.
    void add_reserved_call(ChannelQueue& queue, SharedCall call);
    /// For a closing channel. Reliable hints stay if one of the game's calls does, since that needs their numbers.
    void drop_hints(ChannelQueue& queue);
    /// Returns whether the queue has reliable calls to send.
    bool on_call_delivery(ChannelQueue& queue, std::uint64_t sequence, bool acked);
    /// Returns the fragment's bunch, or null if that has been abandoned or was fully acked before.
    const ReliableBunch* on_fragment_delivery(ChannelQueue& queue, std::uint64_t attempt, std::size_t index,
                                              bool acked);
    /// The client has applied the queue's bunch, and so has the calls in it.
    void on_bunch_delivered(ChannelQueue& queue);
    const QueueLoad& queued_calls() const { return queued_calls_; }
    /// How many reliable calls were ever queued.
    std::uint64_t calls_added() const { return calls_added_; }

    std::uint64_t next_bunch_id() { return ++last_bunch_id_; }
    void set_reliable_bunch(ChannelQueue& queue, ReliableBunch bunch);
    /// Whether starting it would make the client hold more than `limits::partial_bytes` of unfinished bunches.
    bool must_wait(const ReliableBunch& bunch) const;
    void start(ReliableBunch& bunch);
    void finish_reliable_bunch(ChannelQueue& queue);
    /// Makes a joint of these channels' reliable bunches. False if it is too large for the client to hold,
    /// and the connection must then end.
    [[nodiscard]] bool join(std::span<const ChannelSlot> channels);
    /// Takes the bunch out of its joint, if any, and starts it again.
    void restart(ReliableBunch& bunch);
    /// Of the reliable calls and bunches that are not yet acked.
    std::size_t bytes() const { return queued_calls_.bytes + bunch_bytes_; }

    /// The channel has closed, or its client may see less. See `review_channels`.
    void request_review(ChannelSlot channel) { to_review_.push_back(channel); }
    void take_reviews(FunctionRef<void(ChannelSlot)> review);

private:
    void push_reliable(ChannelQueue& queue, SharedCall call);
    /// `dropped` has just left the queue's reliable calls.
    void on_calls_acked(ChannelQueue& queue, const QueueLoad& dropped);

    std::unordered_map<ChannelSlot, ChannelQueue> queues_;
    ChannelFlags with_queue_;
    ChannelFlags active_;
    std::vector<ChannelSlot> to_review_;
    QueueLoad queued_calls_;
    std::uint64_t calls_added_ = 0;
    std::size_t bunch_bytes_ = 0;
    std::size_t started_split_bytes_ = 0;
    std::uint64_t last_bunch_id_ = 0;
    std::uint64_t last_joint_id_ = 0;
};

}  // namespace sheaf::detail
