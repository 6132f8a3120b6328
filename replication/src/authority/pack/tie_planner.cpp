#include "authority/pack/tie_planner.hpp"

#include "authority/encode/ready_bunch.hpp"

#include <algorithm>

namespace sheaf::detail {
namespace {

bool has_anything_to_send(ClientConnection& client, ChannelSlot channel) {
    ChannelQueue* queue = client.queues.find(channel);
    return client.channels[channel].is_closing() || client.is_behind(channel) || client.has_calls_to_send(channel) ||
           (queue != nullptr && (queue->bunch || queue->targets.has_retained()));
}

}  // namespace

bool TiePlanner::must_finish_bunch(const ClientConnection& client, ChannelSlot channel) {
    const ReliableBunch* bunch = client.queues.find_bunch(channel);
    if (bunch == nullptr) return false;
    // A split bunch starts only while no other channel of the set has anything to send, so it tears nothing. A bunch
    // that a close has left in place is from before the channel was tied.
    return bunch->joint || (bunch->is_split() && bunch->has_started) ||
           (client.channels[channel].is_closing() && !bunch->closes);
}

TiePlanner::Plan TiePlanner::arrange(ClientConnection& client, const ChannelTies::TiedSet& set) {
    for (const auto& [guid, member] : set.members) {
        client.send_early(*member.actor);
        const std::optional<ChannelSlot> channel = client.find_tied_channel(*member.actor);
        if (channel ? must_finish_bunch(client, *channel) : client.is_held_in_view(*member.actor)) return Plan::blocked;
    }
    channels_.clear();
    for (const auto& [guid, member] : set.members) {
        const std::optional<ChannelSlot> channel = client.find_tied_channel(*member.actor);
        if (!channel) continue;
        const ReliableBunch* bunch = client.queues.find_bunch(*channel);
        if (bunch != nullptr && !bunch->closes && bunch->version < std::min(member.last, member.actor->version))
            client.finish_reliable_bunch(*channel);
        if (has_anything_to_send(client, *channel)) channels_.push_back(*channel);
    }
    if (channels_.size() < 2) return Plan::alone;

    bits_ = 0;
    for (const ChannelSlot channel : channels_) {
        bits_ += ChannelSequence::max_bits + encode_next_bunch(client, channel);
        client.baselines.set_close_in_flight(channel, false);
    }
    if (bits_ <= BunchWriter::capacity_bits(client)) {
        for (const ChannelSlot channel : channels_) {
            if (client.queues.find_bunch(channel) != nullptr)
                client.activate_queue(channel).bunch->fragments.repeat_unacked();
        }
        // A closing bunch may hold a subobject that has moved on since, so the client must apply the newer ones later.
        std::ranges::stable_sort(channels_, {}, [&](ChannelSlot channel) {
            const ReliableBunch* bunch = client.queues.find_bunch(channel);
            return bunch != nullptr ? bunch->fragments.message_id() : ~std::uint64_t{0};
        });
        return Plan::one_packet;
    }

    for (const ChannelSlot channel : channels_) {
        if (client.queues.find_bunch(channel) != nullptr) continue;
        client.channels[channel].is_closing() ? bunches_.make_reliable_close(client, channel)
                                              : bunches_.make_reliable(client, channel);
    }
    if (!client.queues.join(channels_))
        client.fail("actors that were sent together are larger than limits::partial_bytes allows");
    return Plan::joint;
}

std::size_t TiePlanner::encode_next_bunch(ClientConnection& client, ChannelSlot channel) {
    if (client.queues.find_bunch(channel) == nullptr) {
        ChannelQueue* queue = client.queues.find(channel);
        if (client.channels[channel].is_closing()) {
            if (!client.must_name_actor(channel)) return bare_close(client.channels[channel].close).whole.size;
            bunches_.make_reliable_close(client, channel);
        } else if ((queue != nullptr && queue->targets.has_retained()) ||
                   BunchWriter::is_too_large(client, channel, bunches_.content_for(client, channel))) {
            bunches_.make_reliable(client, channel);
        } else {
            return bunches_.most_bits_of_update(client, channel);
        }
    }
    return code_of(BunchForm::fragment).size + 1 + max_fragment_header_bits +
           client.queues.find_bunch(channel)->fragments.bits().size();
}

}  // namespace sheaf::detail
