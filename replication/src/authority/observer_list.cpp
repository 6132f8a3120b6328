#include "authority/observer_list.hpp"

#include <sheaf/net/detail/udp_transport.hpp>

#include <algorithm>
#include <bit>

namespace sheaf::detail {

static_assert(max_udp_peers <= std::size_t{1} << Observer::link_bits);

std::size_t ObserverList::position_of(LinkIndex link) const {
    const auto comes_before = [link](Observer each) { return each.link < link; };
    return static_cast<std::size_t>(std::ranges::partition_point(*this, comes_before) - begin());
}

std::optional<Slot> ObserverList::slot_on(LinkIndex link) const {
    const Observer* found = begin() + position_of(link);
    return found != end() && found->link == link ? std::optional(Slot{found->slot}) : std::nullopt;
}

void ObserverList::add(LinkIndex link, Slot slot) {
    if (size_ == capacity_) {
        const auto capacity = static_cast<std::uint16_t>(std::bit_ceil(2U * size_));
        auto* grown = new Observer[capacity];
        std::ranges::copy(*this, grown);
        if (is_spilled()) delete[] storage_.spilled;
        storage_.spilled = grown;
        capacity_ = capacity;
    }
    Observer* const place = data() + position_of(link);
    std::copy_backward(place, data() + size_, data() + size_ + 1);
    *place = {link % (1U << Observer::link_bits), slot % (1U << Observer::slot_bits)};
    ++size_;
}

void ObserverList::remove(LinkIndex link) {
    Observer* const place = data() + position_of(link);
    std::copy(place + 1, data() + size_, place);
    --size_;
}

}  // namespace sheaf::detail
