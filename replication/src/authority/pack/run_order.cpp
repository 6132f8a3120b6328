#include "authority/pack/run_order.hpp"

#include <array>
#include <bit>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr unsigned group_bits = 5;
/// A group's channels lie further apart, so a smaller one would cost more than it saves.
constexpr std::uint32_t smallest_group = 4;
/// Runs that are this long on average are sent as they are.
constexpr std::size_t long_run = 8;

/// Two shapes may land in one group. That only costs some repeats.
std::uint8_t group_of(BunchKey shape) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return static_cast<std::uint8_t>(shape * golden_ratio >> (64 - group_bits));
}

}  // namespace

std::span<const Run> RunOrder::arrange(std::span<const Run> runs) {
    std::size_t count = 0;
    for (const Run& run : runs) count += run.end - run.first;
    if (count <= smallest_group || count >= long_run * runs.size()) return runs;

    std::array<std::uint32_t, 1U << group_bits> sizes{};
    singles_.clear();
    singles_.reserve(std::bit_ceil(2 * count));
    for (const Run& run : runs) {
        for (std::uint32_t index = run.first; index < run.end; ++index) {
            singles_.push_back({{run.list, index, index + 1}, group_of(run.list->key(index))});
            ++sizes[singles_.back().group];
        }
    }

    // A counting sort, in which all small groups share the last place.
    std::array<std::uint8_t, sizes.size()> places{};
    std::array<std::uint32_t, sizes.size() + 1> next{};
    std::uint32_t start = 0;
    for (std::size_t group = 0; group < sizes.size(); ++group) {
        const bool is_small = sizes[group] < smallest_group;
        places[group] = static_cast<std::uint8_t>(is_small ? sizes.size() : group);
        next[group] = std::exchange(start, start + (is_small ? 0 : sizes[group]));
    }
    if (start == 0) return runs;
    next.back() = start;
    arranged_.reserve(singles_.capacity());
    arranged_.resize(count);
    for (const Single& each : singles_) arranged_[next[places[each.group]]++] = each.run;
    return arranged_;
}

unsigned channel_order_for(std::span<const Run> runs) {
    std::size_t width_sum = 0;
    std::size_t count = 0;
    ChannelId last = runs.front().list->channel(runs.front().first);
    const Run* longest = &runs.front();
    for (const Run& run : runs) {
        const std::size_t length = run.end - run.first;
        const ChannelId first = run.list->channel(run.first);
        const ChannelId end = run.list->channel(run.end - 1);
        if (first > last) width_sum += std::bit_width(first - last);
        last = end;
        if (length > 1) width_sum += (length - 1) * std::bit_width((end - first) / (length - 1));
        count += length;
        if (length > longest->end - longest->first) longest = &run;
    }
    const unsigned best = ChannelSequence::order_for(width_sum, count - 1);
    const unsigned own = longest->list->order();
    return longest->list->is_joined() && own + 1 >= best && own <= best + 1 &&
                   (longest->end - longest->first) * 4 >= count
               ? own
               : best;
}

}  // namespace sheaf::detail
