#pragma once

#include "reliable/reliable_queue.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>

namespace sheaf::detail {

/// Gives numbered items once each and in order, however they arrive.
template <class Item>
class ReorderBuffer {
public:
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
    std::uint64_t next_ = 0;
};

}  // namespace sheaf::detail
