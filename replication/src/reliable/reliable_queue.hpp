#pragma once

#include <sheaf/replication/limits.hpp>

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// How much of a connection's allowance for reliable calls is in use.
struct QueueLoad {
    std::size_t calls = 0;
    std::size_t bytes = 0;

    /// A call that is larger than the allowance may still go alone.
    bool has_room(std::size_t more_bytes) const {
        return calls == 0 || (calls < limits::queued_calls && bytes + more_bytes <= limits::queued_call_bytes);
    }
    /// Whether a peer that keeps to the limits could make a receiver hold this much out of order.
    bool is_plausible() const { return calls <= 2 * limits::queued_calls && bytes <= 2 * limits::queued_call_bytes; }
    void operator+=(const QueueLoad& other) {
        calls += other.calls;
        bytes += other.bytes;
    }
    void operator-=(const QueueLoad& other) {
        calls -= other.calls;
        bytes -= other.bytes;
    }
};

/// Numbered items, each sent once and again only if its packet is lost. An item leaves once it and all before it are
/// acked, which bounds what the receiver must hold out of order.
template <class Item>
class ReliableQueue {
public:
    bool empty() const { return head_ == entries_.size(); }
    bool has_unsent() const { return unsent_ > 0; }
    std::uint64_t begin_sequence() const { return base_ + head_; }
    std::uint64_t end_sequence() const { return base_ + entries_.size(); }
    const Item& operator[](std::uint64_t sequence) const { return entries_[index_of(sequence)].item; }

    /// The next item has that number. Any in between have been delivered some other way, and so have all before them.
    void skip_to(std::uint64_t sequence) {
        if (sequence == end_sequence()) return;
        assert(empty() && sequence > end_sequence());
        entries_.clear();
        head_ = 0;
        base_ = sequence;
    }

    void push(Item item, std::size_t bytes) {
        entries_.push_back({std::move(item), bytes});
        ++unsent_;
    }

    /// The first unsent item from `sequence` on, or `end_sequence`.
    std::uint64_t next_unsent(std::uint64_t sequence = 0) const {
        if (!has_unsent()) return end_sequence();
        if (sequence < begin_sequence()) sequence = begin_sequence();
        while (sequence < end_sequence() && entries_[index_of(sequence)].state != State::unsent) ++sequence;
        return sequence;
    }

    void on_sent(std::uint64_t sequence) {
        assert(entries_[index_of(sequence)].state == State::unsent);
        entries_[index_of(sequence)].state = State::in_flight;
        --unsent_;
    }
    /// Returns what left the queue.
    QueueLoad on_acked(std::uint64_t sequence) {
        if (sequence < begin_sequence()) return {};
        entries_[index_of(sequence)].state = State::acked;
        return drop_before(0);
    }
    void on_lost(std::uint64_t sequence) {
        if (sequence < begin_sequence()) return;
        entries_[index_of(sequence)].state = State::unsent;
        ++unsent_;
    }

    /// Treats all items before `end` as acked, for a caller that has delivered them some other way.
    QueueLoad drop_before(std::uint64_t end) {
        QueueLoad dropped;
        for (; !empty() && (begin_sequence() < end || entries_[head_].state == State::acked); ++head_) {
            if (entries_[head_].state == State::unsent) --unsent_;
            dropped += {1, entries_[head_].bytes};
            entries_[head_].item = {};
        }
        if (head_ * 2 >= entries_.size()) {
            entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(head_));
            base_ += std::exchange(head_, 0);
        }
        return dropped;
    }

private:
    std::size_t index_of(std::uint64_t sequence) const { return static_cast<std::size_t>(sequence - base_); }

    enum class State : std::uint8_t { unsent, in_flight, acked };
    struct Entry {
        Item item;
        std::size_t bytes = 0;
        State state = State::unsent;
    };

    std::vector<Entry> entries_;
    std::size_t head_ = 0;
    std::uint64_t base_ = 0;
    std::size_t unsent_ = 0;
};

/// Gives numbered items once each and in order, however they arrive.
template <class Item>
class ReorderBuffer {
public:
    explicit ReorderBuffer(std::uint64_t first = 0) : next_(first) {}

    /// Calls `deliver(Item&&)` for each item that is now in order. `held` counts the early items of the whole
    /// connection. Returns false if that is no longer plausible.
    template <class Deliver>
    bool accept(std::uint64_t sequence, Item&& item, std::size_t bytes, QueueLoad& held, const Deliver& deliver) {
        if (sequence < next_) return true;
        if (sequence > next_) {
            if (early_.try_emplace(sequence, std::move(item), bytes).second) held += {1, bytes};
            return held.is_plausible();
        }
        ++next_;
        deliver(std::move(item));
        while (!early_.empty() && early_.begin()->first == next_) {
            auto entry = early_.extract(early_.begin());
            held -= {1, entry.mapped().second};
            ++next_;
            deliver(std::move(entry.mapped().first));
        }
        return true;
    }

    /// All before it have been delivered.
    std::uint64_t next_sequence() const { return next_; }

    void clear(QueueLoad& held) {
        for (const auto& [sequence, entry] : early_) held -= {1, entry.second};
        early_.clear();
    }

private:
    std::map<std::uint64_t, std::pair<Item, std::size_t>> early_;
    std::uint64_t next_;
};

}  // namespace sheaf::detail
