#include "authority/pack/update_log.hpp"

#include <ranges>
#include <utility>

namespace sheaf::detail {

void UpdateLog::Entry::add(const Span& span) {
    constexpr std::size_t most_spans = 64;
    if (spans.size() == most_spans) spans.erase(spans.begin(), spans.begin() + most_spans / 4);
    spans.push_back(span);
}

void UpdateLog::note_withheld(ChannelSlot channel) {
    std::optional<std::uint64_t>& since = entries_[channel].withheld_since;
    if (!since) since = tick_;
}

void UpdateLog::end_wait(ChannelSlot channel, bool is_extra) {
    if (!is_extra && !has_entry(channel)) return;
    Entry& entry = entries_[channel];
    const std::optional<std::uint64_t> since = std::exchange(entry.withheld_since, std::nullopt);
    if (since) entry.add({*since, static_cast<std::uint32_t>(tick_ - *since), false});
    if (is_extra) entry.add({tick_, 1, true});
}

void UpdateLog::note_lost(ChannelSlot channel, std::uint64_t tick) {
    entries_[channel].add({tick, 1, false});
}

std::optional<bool> UpdateLog::has_reached(ChannelSlot channel, std::uint64_t tick) const {
    const Entry& entry = entries_.at(channel);
    if (entry.withheld_since && tick >= *entry.withheld_since) return false;
    for (const Span& span : entry.spans | std::views::reverse) {
        if (tick - span.first < span.ticks) return span.has_reached;
    }
    return std::nullopt;
}

}  // namespace sheaf::detail
