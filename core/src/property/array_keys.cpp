#include "base/raise.hpp"

#include <sheaf/core/detail/array_keys.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

constexpr std::int64_t order_gap = ElementKey::natural_order(1);
/// Spreading elements out leaves at least this gap, so that it is needed once in ten insertions at worst.
constexpr std::int64_t least_spread_gap = 1024;

}  // namespace

void ArrayKeys::check_index(std::size_t index, std::size_t end) const {
    if (index >= end) raise<std::out_of_range>("index {} is outside a replicated array of {}", index, keys_.size());
}

std::size_t ArrayKeys::position_of(std::int64_t order) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(keys_, order, {}, &ElementKey::order) - keys_.begin());
}

void ArrayKeys::list_edit(std::size_t index) {
    if (note_edit(keys_.size())) edited_orders_.push_back(keys_[index].order);
}

void ArrayKeys::insert_key(std::size_t index) {
    check_index(index, keys_.size() + 1);
    mark_dirty();
    ElementKey key{take_id()};
    bool fits = true;
    if (index == keys_.size()) {
        key.order = ElementKey::natural_order(key.id);
    } else if (index == 0) {
        key.order = keys_.front().order - order_gap;
    } else {
        const std::int64_t before = keys_[index - 1].order;
        key.order = before + (keys_[index].order - before) / 2;
        fits = key.order != before;
    }
    keys_.insert(keys_.begin() + static_cast<std::ptrdiff_t>(index), key);
    if (fits)
        list_edit(index);
    else
        make_room(index);
}

void ArrayKeys::make_room(std::size_t index) {
    const std::int64_t ceiling = ElementKey::natural_order(keys_[index].id);
    for (std::size_t reach = 1;; reach *= 2) {
        const std::size_t first = index - std::min(index, reach);
        const std::size_t end = std::min(keys_.size(), index + reach + 1);
        const auto count = static_cast<std::int64_t>(end - first);
        const std::int64_t above = end == keys_.size() ? ceiling : keys_[end].order;
        const std::int64_t below = first == 0 ? keys_.front().order - count * order_gap : keys_[first - 1].order;
        const std::int64_t gap = (above - below) / (count + 1);
        if (gap < least_spread_gap) continue;

        for (std::size_t i = first; i < end; ++i) {
            keys_[i].order = below + gap * static_cast<std::int64_t>(i - first + 1);
            list_edit(i);
        }
        return;
    }
}

void ArrayKeys::edit_key(std::size_t index) {
    check_index(index, keys_.size());
    list_edit(index);
}

void ArrayKeys::erase_key(std::size_t index) {
    check_index(index, keys_.size());
    note_removal(keys_[index].id, keys_.size());
    keys_.erase(keys_.begin() + static_cast<std::ptrdiff_t>(index));
}

void ArrayKeys::erase_keys(const std::vector<bool>& doomed) {
    // Noted first, so that a frozen array throws before it changes.
    for (std::size_t i = 0; i < keys_.size(); ++i) {
        if (doomed[i]) note_removal(keys_[i].id, keys_.size());
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
        if (!doomed[i]) keys_[kept++] = keys_[i];
    }
    keys_.resize(kept);
}

}  // namespace sheaf::detail
