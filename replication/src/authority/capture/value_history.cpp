#include "authority/capture/value_history.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace sheaf::detail {

void ValueHistory::end_tick() {
    constexpr std::uint64_t ticks_kept = 12;
    constexpr std::uint64_t max_entries = std::uint64_t{1} << 19U;
    const std::uint64_t added = end_ - std::exchange(end_of_last_tick_, end_);
    const std::uint64_t wanted = std::min(std::bit_ceil(added * ticks_kept), max_entries);
    if (wanted <= entries_.size()) return;

    std::vector<Entry> grown(wanted);
    first_ = std::max(first_, end_ - std::min<std::uint64_t>(end_, entries_.size()));
    for (std::uint64_t at = first_; at < end_; ++at) grown[at % grown.size()] = entries_[at % entries_.size()];
    entries_ = std::move(grown);
}

}  // namespace sheaf::detail
