#include "authority/pipeline.hpp"

#include "authority/util/prefetch.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

namespace sheaf::detail {

void Pipeline::add_connection(Connection& player, std::size_t max_packet_bytes) {
    const ClientConnection& client = connections.add(player, max_packet_bytes);
    call_receiver.add_connection(client, options.calls_per_second);
    acks.add_connection(client);
    interest.add_connection(client);
    call_router.add_connection(client);
    for (AuthorityObserver* observer : observers) observer->on_connection_added(client);
}

void Pipeline::remove_connection(ClientConnection& client) {
    for (AuthorityObserver* observer : observers) observer->on_connection_removed(client);
    call_receiver.remove_connection(client);
    interest.remove_connection(client);
    connections.remove(client);
}

WorldGuids Pipeline::world_guids() {
    const GameInstance* game = engine.game();
    const World* world = game == nullptr ? nullptr : game->current_world();
    if (world == nullptr) return {};
    const NetGuid level = package_map.assign(world->level());
    return {package_map.assign(*world), level, records.first_guid_of_world()};
}

void Pipeline::commit(NetTime now) {
    acks.process(connections, now);
    capture();
    publish();
}

void Pipeline::capture() {
    Lifecycle::free_pending_destroy(engine);
    local_viewer.capture();
    // What the local player's callbacks write and call belongs to this tick. Their own notifications wait for the next.
    if (!local_viewer.notify()) return;
    Lifecycle::free_pending_destroy(engine);
    local_viewer.capture();
}

void Pipeline::publish() {
    call_router.send_all_deferred();
    interest.touch_referenced(package_map);
    records.seal();
    // Observers name the world by its GUIDs, even if no client has asked for them yet.
    world_guids();
    for (AuthorityObserver* observer : observers) observer->on_captured();

    interest.update();
    pacer.offer_changes(records.change_set());

    contents.clear();
    review_channels(connections, records.change_set(), bunches);
    touch_wanted_actors();

    records.end_commit([this](const ActorRecord& actor) { return oldest_baseline(connections, actor); });
    interest.erase_retired(pacer);
    package_map.forget_expired();
    // What the review encoded points at records and names that may just have gone.
    contents.clear();
    for (AuthorityObserver* observer : observers) observer->on_committed();
}

void Pipeline::send(NetTime now, Authority::PacketSink sink) {
    pacer.release_due(now);
    packer.start_tick(records.newest_version());
    const std::vector<ClientConnection*>& clients = connections.all();
    for (std::size_t index = 0; index < clients.size(); ++index) {
        if (index + 1 < clients.size()) prefetch(*clients[index + 1]);
        packer.pack(*clients[index], now, sink);
    }
    shared_updates.clear();
    touch_wanted_actors();
    for (AuthorityObserver* observer : observers) observer->on_sent();
}

std::size_t Pipeline::send_last_calls(ClientConnection& client, NetTime now, std::size_t max_bytes,
                                      Authority::PacketSink sink) {
    client.baselines.stop_sharing();
    acks.assume_all(client, false);

    // The sink is reliable, so each round counts as acked at once. That releases the channels that waited for it.
    std::size_t sent = 0;
    for (bool is_done = false; !is_done;) {
        const std::size_t round = packer.pack_last_calls(client, now, max_bytes - std::min(sent, max_bytes), sink);
        acks.assume_all(client, true);
        is_done = round == 0 || client.queues.queued_calls().calls == 0;
        sent += round;
    }
    touch_wanted_actors();
    return sent;
}

void Pipeline::commit_before_unloading(const Package& package) {
    local_viewer.capture();
    publish();
    for (ClientConnection* client : connections.all()) encode_calls_that_need(package, *client, bunches);
    touch_wanted_actors();
    contents.clear();
}

void Pipeline::touch_wanted_actors() {
    for (const ActorRecord* actor : bunches.take_wanted_actors()) records.touch(*actor);
}

}  // namespace sheaf::detail
