#include "authority/client_connection.hpp"

#include <algorithm>
#include <cassert>
#include <stdexcept>

namespace sheaf::detail {

ClientConnection::ClientConnection(Connection& connection, ConnectionIndex place, std::size_t packet_bytes,
                                   const AuthorityOptions& options, ChannelTable table)
    : player(connection),
      index(place),
      max_packet_bytes(packet_bytes),
      stream(options.first_packet),
      channels(std::move(table)),
      schedule(static_cast<double>(options.bytes_per_second)) {}

ChannelId ClientConnection::open_channel(const ActorRecord& actor, Audience audience, bool is_in_first_view) {
    const ChannelId channel = channels.open(actor, audience, is_in_first_view);
    baselines.grow(channels.size());
    schedule.grow(channels.size());
    queues.grow(channels.size());
    if (!channels[channel].is_held) mark_pending(channel);
    return channel;
}

void ClientConnection::change_audience(ChannelId channel, Audience audience) {
    if (channels[channel].audience == audience) return;
    channels.set_audience(channel, audience);
    baselines.on_audience_changed(channel);
    if (queues.has_queue(channel)) queues.request_review(channel);
    mark_pending(channel);
}

void ClientConnection::close_channel(ChannelId channel, CloseReason reason) {
    if (channels[channel].is_closing()) return;
    channels.close(channel, reason);
    queues.request_review(channel);
    mark_pending(channel);
}

void ClientConnection::free_channel(ChannelId channel) {
    // Its id may stay in the schedule, where the next channel with that id inherits the place.
    baselines.reset(channel);
    queues.erase(channel);
    if (const std::optional<ChannelId> released = channels.free(channel)) mark_pending(*released);
}

void ClientConnection::enter_world(WorldNumber world) {
    channels.enter_world(world, [this](ChannelId released) { mark_pending(released); });
}

ChannelQueue& ClientConnection::activate_queue(ChannelId channel) {
    baselines.unshare(channel);
    return queues.activate(channel);
}

void ClientConnection::finish_reliable_bunch(ChannelId channel) {
    queues.finish_reliable_bunch(activate_queue(channel));
    mark_pending(channel);
}

ClientConnection& ConnectionTable::add(Connection& player, std::size_t max_packet_bytes) {
    assert(find(&player) == nullptr);
    auto place = std::ranges::find(by_index_, nullptr, &std::unique_ptr<ClientConnection>::get);
    if (place == by_index_.end()) place = by_index_.emplace(place);
    const auto index = static_cast<ConnectionIndex>(place - by_index_.begin());
    *place = std::make_unique<ClientConnection>(player, index, max_packet_bytes, options_,
                                                ChannelTable(index, records_, by_actor_));

    const std::ptrdiff_t position = position_of(player);
    in_order_.insert(in_order_.begin() + position, place->get());
    ids_.insert(ids_.begin() + position, player.id());
    return **place;
}

void ConnectionTable::remove(ClientConnection& client) {
    client.channels.leave_actors();
    std::erase(in_order_, &client);
    std::erase(ids_, client.player.id());
    by_index_[client.index].reset();
}

std::ptrdiff_t ConnectionTable::position_of(const Connection& player) const {
    return std::ranges::lower_bound(ids_, player.id()) - ids_.begin();
}

ClientConnection* ConnectionTable::find(const Connection* player) const {
    if (player == nullptr) return nullptr;
    const auto found = in_order_.begin() + position_of(*player);
    return found != in_order_.end() && &(*found)->player == player ? *found : nullptr;
}

ClientConnection& ConnectionTable::at(const Connection& player) const {
    ClientConnection* client = find(&player);
    if (client == nullptr) throw std::invalid_argument(player.player_name() + " is not a remote connection");
    return *client;
}

}  // namespace sheaf::detail
