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
    explicit SendSchedule(double bytes_per_second) : budget_(bytes_per_second) {}

    void grow(std::size_t channel_count) {
        marked_.grow(channel_count);
        waiting_.grow(channel_count);
    }
    void mark(ChannelSlot channel) { marked_.insert(channel); }

    void set_paused(bool is_paused) { is_paused_ = is_paused; }

    bool is_paused() const { return is_paused_; }
    bool has_pending() const { return !marked_.empty() || waiting_count() > 0; }
    bool is_pending(ChannelSlot channel) const { return marked_.contains(channel) || is_waiting(channel); }
    bool is_waiting(ChannelSlot channel) const { return waiting_count() > 0 && waiting_.contains(channel); }
    std::size_t waiting_count() const { return updates_.size() + bulk_.size(); }
    [[nodiscard]] const ChannelFlags& waiting() const { return waiting_; }
    const SendBudget& budget() const { return budget_; }

    // The rest is for the `Packer`.
    SendBudget& budget() { return budget_; }
    /// Fills `marked`. Each of those channels must then finish, or be added as waiting.
    void start_send(std::vector<ChannelSlot>& marked) {
        ++send_count_;
        marked_.take_all(marked);
    }

    /// The clock by which waiting is measured.
    std::uint32_t send_count() const { return send_count_; }

    /// First opens and split bunches are *bulk*. They wait apart from updates, so that neither can starve the other.
    WaitingChannels& updates() { return updates_; }
    WaitingChannels& bulk() { return bulk_; }
    void add_waiting(ChannelSlot channel, ChannelId id, bool is_bulk, float priority) {
        waiting_.insert(channel);
        (is_bulk ? bulk_ : updates_).add(channel, id, priority, send_count_);
    }
    /// The channel whose turn it is has finished.
    void pop(WaitingChannels& list) {
        waiting_.erase(list.peek());
        list.pop();
    }

private:
    ChannelSet marked_;
    ChannelFlags waiting_;
    WaitingChannels updates_;
    WaitingChannels bulk_;
    std::uint32_t send_count_ = 0;
    SendBudget budget_;
    bool is_paused_ = false;
};

}  // namespace sheaf::detail
