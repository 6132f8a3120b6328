#include "authority/interest/actor_channels.hpp"

#include <sheaf/net/detail/udp_transport.hpp>

#include <algorithm>
#include <bit>
#include <cassert>
#include <functional>

namespace sheaf::detail {

static_assert(max_udp_peers <= std::size_t{1} << ChannelState::connection_bits);

std::size_t ActorChannels::search(ConnectionIndex connection) const {
    const auto comes_before = [connection](ChannelState each) { return each.connection < connection; };
    return static_cast<std::size_t>(std::ranges::partition_point(states(), comes_before) - states().begin());
}

void ActorChannels::free_heap() {
    if (!is_on_heap()) return;
    delete[] storage_.heap.states;
    delete[] storage_.heap.slots;
}

void ActorChannels::add(ConnectionIndex connection, ChannelSlot slot, Audience audience) {
    assert(!on(connection));
    if (size_ == capacity_) {
        const auto capacity = static_cast<std::uint16_t>(std::bit_ceil(2U * size_));
        auto more_states = std::make_unique<ChannelState[]>(capacity);  // NOLINT(*-avoid-c-arrays)
        auto more_slots = std::make_unique<ChannelSlot[]>(capacity);    // NOLINT(*-avoid-c-arrays)
        std::copy_n(state_data(), size_, more_states.get());
        std::copy_n(slot_data(), size_, more_slots.get());
        free_heap();
        storage_.heap = {more_states.release(), more_slots.release()};
        capacity_ = capacity;
    }
    const std::size_t position = position_of(connection);
    const auto insert = [&](auto* elements, auto element) {
        std::copy_backward(elements + position, elements + size_, elements + size_ + 1);
        elements[position] = element;
    };
    ChannelState state;
    state.connection = connection % (1U << ChannelState::connection_bits);
    state.audience = audience % audience_count;
    insert(state_data(), state);
    insert(slot_data(), slot);
    ++size_;
}

void ActorChannels::remove(ConnectionIndex connection) {
    assert(on(connection));
    const std::size_t position = position_of(connection);
    std::copy(state_data() + position + 1, state_data() + size_, state_data() + position);
    std::copy(slot_data() + position + 1, slot_data() + size_, slot_data() + position);
    --size_;
}

void ChannelsByActor::add(const ActorRecord& actor) {
    channels_.add(actor.id);
    assert(channels_[actor.id].id == ActorChannels::no_id);
    channels_[actor.id].lag = 0;
}

void ChannelsByActor::assign_id(ActorId actor) {
    ChannelId& id = channels_[actor].id;
    if (id != ActorChannels::no_id) return;
    if (free_ids_.empty()) {
        id = static_cast<ChannelId>(actors_by_id_.size());
        actors_by_id_.push_back(actor);
        return free_ids_.reserve(actors_by_id_.capacity());
    }
    std::ranges::pop_heap(free_ids_, std::greater());
    id = free_ids_.back();
    free_ids_.pop_back();
    actors_by_id_[id] = actor;
}

void ChannelsByActor::release_unused_id(ActorId actor) {
    ActorChannels& channels = channels_[actor];
    if (!channels.empty() || channels.replaced > 0) return;
    actors_by_id_[channels.id] = no_actor;
    free_ids_.push_back(std::exchange(channels.id, ActorChannels::no_id));
    std::ranges::push_heap(free_ids_, std::greater());
    channels.next_multicast = 0;
    channels.offered = 0;
    channels.has_multicasts = channels.has_named_groups = false;
}

}  // namespace sheaf::detail
