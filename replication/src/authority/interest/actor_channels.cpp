#include "authority/interest/actor_channels.hpp"

#include <sheaf/net/detail/udp_transport.hpp>

#include <algorithm>
#include <bit>
#include <cassert>

namespace sheaf::detail {

static_assert(max_udp_peers <= std::size_t{1} << ChannelRef::connection_bits);

std::size_t ActorChannels::position_of(ConnectionIndex connection) const {
    const auto comes_before = [connection](ChannelRef each) { return each.connection < connection; };
    return static_cast<std::size_t>(std::ranges::partition_point(*this, comes_before) - begin());
}

std::optional<ChannelId> ActorChannels::on(ConnectionIndex connection) const {
    const ChannelRef* found = begin() + position_of(connection);
    return found != end() && found->connection == connection ? std::optional(ChannelId{found->channel}) : std::nullopt;
}

void ActorChannels::add(ConnectionIndex connection, ChannelId channel) {
    assert(!on(connection));
    if (size_ == capacity_) {
        const auto capacity = static_cast<std::uint16_t>(std::bit_ceil(2U * size_));
        auto* grown = new ChannelRef[capacity];
        std::ranges::copy(*this, grown);
        if (is_on_heap()) delete[] storage_.heap;
        storage_.heap = grown;
        capacity_ = capacity;
    }
    ChannelRef* const place = data() + position_of(connection);
    std::copy_backward(place, data() + size_, data() + size_ + 1);
    *place = {connection % (1U << ChannelRef::connection_bits), channel % (1U << ChannelRef::channel_bits)};
    ++size_;
}

void ActorChannels::remove(ConnectionIndex connection) {
    assert(on(connection));
    ChannelRef* const place = data() + position_of(connection);
    std::copy(place + 1, data() + size_, place);
    --size_;
}

}  // namespace sheaf::detail
