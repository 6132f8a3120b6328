#include "base/raise.hpp"

#include <sheaf/core/detail/array_keys.hpp>

#include <algorithm>
#include <cassert>
#include <span>

namespace sheaf::detail {
namespace {

constexpr std::int64_t order_gap = ElementKey::natural_order(1);
/// `make_room` leaves at least this gap. An insertion halves a gap, so at worst one in ten needs `make_room`.
constexpr std::int64_t least_spread_gap = 1024;
/// No element has this id, since ids start at 1.
constexpr std::uint64_t vacant_id = 0;

}  // namespace

ArrayKeys::ArrayKeys() = default;
ArrayKeys::ArrayKeys(const ArrayKeys& other) = default;
ArrayKeys::~ArrayKeys() = default;

void ArrayKeys::check_index(std::size_t index, std::size_t end) const {
    if (index >= end) raise<std::out_of_range>("index {} is outside a replicated array of {}", index, keys_.size());
}

std::size_t ArrayKeys::position_of(std::int64_t order) const {
    const auto merged = std::span(keys_).first(keys_.size() - unmerged_);
    return static_cast<std::size_t>(std::ranges::lower_bound(merged, order, {}, &ElementKey::order) - merged.begin());
}

void ArrayKeys::append_key(ElementKey key) {
    if (unmerged_ > 0 || (!keys_.empty() && keys_.back().order >= key.order)) ++unmerged_;
    keys_.push_back(key);
}

void ArrayKeys::vacate(std::size_t index) {
    keys_[index].id = vacant_id;
    first_vacancy_ = std::min(first_vacancy_, index);
}

void ArrayKeys::clear_keys() {
    keys_.clear();
    unmerged_ = 0;
    first_vacancy_ = no_vacancy;
}

ArrayKeys::Rearrangement ArrayKeys::merge_keys() {
    const std::size_t merged = keys_.size() - unmerged_;
    Rearrangement plan{std::min(first_vacancy_, merged)};
    for (const ElementKey& key : std::span(keys_).subspan(merged))
        plan.first = std::min(plan.first, position_of(key.order));

    for (std::size_t index = plan.first; index < keys_.size(); ++index) {
        if (index >= merged || keys_[index].id != vacant_id) plan.sources.push_back(index);
    }
    const auto by_order = [this](std::size_t a, std::size_t b) { return keys_[a].order < keys_[b].order; };
    const auto appended = plan.sources.end() - static_cast<std::ptrdiff_t>(unmerged_);
    std::sort(appended, plan.sources.end(), by_order);
    std::ranges::inplace_merge(plan.sources, appended, by_order);

    plan.apply_to(keys_);
    unmerged_ = 0;
    first_vacancy_ = no_vacancy;
    return plan;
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

void ArrayKeys::erase_all_keys() {
    erase_keys(std::vector<bool>(keys_.size(), true));
}

void ArrayKeys::erase_keys(const std::vector<bool>& erased) {
    assert(erased.size() == keys_.size());
    // Record the removals first, so that a frozen array throws before it changes.
    for (std::size_t i = 0; i < keys_.size(); ++i) {
        if (erased[i]) note_removal(keys_[i].id, keys_.size());
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
        if (!erased[i]) keys_[kept++] = keys_[i];
    }
    keys_.resize(kept);
}

}  // namespace sheaf::detail
