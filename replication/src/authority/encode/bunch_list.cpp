#include "authority/encode/bunch_list.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

namespace sheaf::detail {

void BunchList::clear(std::size_t expected_size) {
    entries_.clear();
    actors_.clear();
    entries_.reserve(std::bit_ceil(expected_size));
    actors_.reserve(std::bit_ceil(expected_size));
    step_width_sum_ = 0;
    joined_.clear();
}

void BunchList::add(ChannelId channel, ActorId actor, const BunchPlace& place) {
    constexpr std::size_t usual_channel_bits = 8;
    std::size_t end = usual_channel_bits + place.whole_bits;
    if (!entries_.empty()) {
        const Entry& last = entries_.back();
        assert(channel > last.channel);
        step_width_sum_ += std::bit_width(channel - last.channel);
        end = last.end + usual_channel_bits + encoder_->bunch_at(place).after(last.place.key).size;
    }
    entries_.push_back({place, end, channel});
    actors_.push_back(actor);
}

void BunchList::join() {
    ChannelSequence channels(order());
    BunchKey last_key = 0;
    for (Entry& entry : entries_) {
        channels.write(joined_, entry.channel);
        joined_.append(encoder_->bunch_at(entry.place).after(last_key));
        last_key = entry.place.key;
        entry.end = joined_.size();
    }
}

std::size_t BunchList::end_that_fits(std::size_t first, std::size_t end, std::size_t room) const {
    assert(is_joined() && first > 0);
    if (bits_of(first, end) <= room) return end;
    const std::span<const Entry> candidates = std::span(entries_).subspan(first, end - first);
    return first + static_cast<std::size_t>(
                       std::ranges::upper_bound(candidates, entries_[first - 1].end + room, {}, &Entry::end) -
                       candidates.begin());
}

}  // namespace sheaf::detail
