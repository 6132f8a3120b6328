#pragma once

#include "authority/pack/waiting_channels.hpp"
#include "authority/util/channel_set.hpp"

#include <sheaf/net/detail/send_budget.hpp>

#include <span>
#include <vector>

namespace sheaf::detail {

/// Which of a connection's channels have something to send. A channel is *marked* until the next send. If it does not
/// finish then, it is *waiting*, and gets its turn by priority.
class SendSchedule {
public:
    /// A marked channel on the shared baseline.
    struct SharedChange {
        ChannelId channel = 0;
        std::uint32_t update = 0;  ///< Its index in the `SharedUpdates`.
    };

    explicit SendSchedule(double bytes_per_second) : budget_(bytes_per_second) { shared_changes_.reserve(256); }

    void grow(std::size_t channel_count) {
        marked_.grow(channel_count);
        waiting_.grow(channel_count);
    }
    void mark(ChannelId channel) { marked_.insert(channel); }
    void mark_shared(ChannelId channel, std::uint32_t update) { shared_changes_.push_back({channel, update}); }
    void set_paused(bool is_paused) { is_paused_ = is_paused; }

    bool is_paused() const { return is_paused_; }
    bool has_pending() const { return !marked_.empty() || !shared_changes_.empty() || waiting_count() > 0; }
    bool is_waiting(ChannelId channel) const { return waiting_count() > 0 && waiting_.contains(channel); }
    std::size_t waiting_count() const { return updates_.size() + bulk_.size(); }
    const SendBudget& budget() const { return budget_; }

    // The rest is for the `Packer`.
    SendBudget& budget() { return budget_; }
    /// Fills `marked` by rising id. Each of those channels must then finish, or be added as waiting.
    void start_send(std::vector<ChannelId>& marked) {
        ++send_count_;
        for (const SharedChange& change : shared_changes_) marked_.insert(change.channel);
        marked_.take_all(marked);
    }
    std::span<const SharedChange> shared_changes() const { return shared_changes_; }
    void clear_shared_changes() { shared_changes_.clear(); }
    /// The clock by which waiting is measured.
    std::uint32_t send_count() const { return send_count_; }

    /// First opens and split bunches are *bulk*. They wait apart from updates, so that neither can starve the other.
    WaitingChannels& updates() { return updates_; }
    WaitingChannels& bulk() { return bulk_; }
    void add_waiting(ChannelId channel, bool is_bulk, float priority) {
        waiting_.insert(channel);
        (is_bulk ? bulk_ : updates_).add(channel, priority, send_count_);
    }
    /// The channel whose turn it is has finished.
    void pop(WaitingChannels& list) {
        waiting_.erase(list.peek());
        list.pop();
    }

private:
    ChannelSet marked_;
    std::vector<SharedChange> shared_changes_;
    ChannelFlags waiting_;
    WaitingChannels updates_;
    WaitingChannels bulk_;
    std::uint32_t send_count_ = 0;
    SendBudget budget_;
    bool is_paused_ = false;
};

}  // namespace sheaf::detail
