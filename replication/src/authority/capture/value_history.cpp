#include "authority/capture/value_history.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace sheaf::detail {

void ValueHistory::prefetch_since(Version baseline, std::size_t walks) const {
    // The newest version's entries were just written.
    const std::size_t age =
        std::min<std::size_t>(last_version_ - std::min(last_version_, baseline), version_ends_.size() - 1);
    if (age < 2) return;
    const std::uint64_t first = version_ends_[(last_version_ - age) % version_ends_.size()];
    const std::uint64_t end = version_ends_[(last_version_ - 1) % version_ends_.size()];
    constexpr std::uint64_t entries_for_a_miss = 8;
    if (end - first > walks * age * entries_for_a_miss) return;
    for (std::uint64_t position = first; position < end; position += cache_line / sizeof(Entry))
        prefetch_line(&entries_[place_of(position)]);
}

void ValueHistory::end_version(Version version) {
    constexpr std::uint64_t ticks_kept = 12;

    const std::uint64_t added = end_ - version_ends_[std::exchange(last_version_, version) % version_ends_.size()];
    version_ends_[version % version_ends_.size()] = end_;
    const std::uint64_t wanted = std::min(std::bit_ceil(added * ticks_kept), max_entries);
    if (wanted <= entries_.size()) return;

    std::vector<Entry> grown(static_cast<std::size_t>(wanted));
    first_ = std::max(first_, end_ - std::min<std::uint64_t>(end_, entries_.size()));
    for (std::uint64_t at = first_; at < end_; ++at) grown[at % grown.size()] = entries_[at % entries_.size()];
    entries_ = std::move(grown);
}

}  // namespace sheaf::detail
