#include "authority/pipeline.hpp"

#include "authority/util/prefetch.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_driver.hpp>
#include <sheaf/core/detail/requests.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <cassert>
#include <utility>

namespace sheaf::detail {

void Pipeline::add_connection(Connection& player, std::size_t max_packet_bytes) {
    const ClientConnection& client = connections.add(player, max_packet_bytes);
    call_receiver.add_connection(client, options.calls_per_second);
    acks.add_connection(client);
    interest.add_connection(client);
    call_router.add_connection(client);
    runs.add_connection(client);
    for (AuthorityObserver* observer : observers) observer->on_connection_added(client);
}

void Pipeline::remove_connection(ClientConnection& client) {
    for (AuthorityObserver* observer : observers) observer->on_connection_removed(client);
    call_receiver.remove_connection(client);
    acks.remove_connection(client);
    interest.remove_connection(client);
    ties.remove_connection(client);
    connections.remove(client);
}

WorldGuids Pipeline::world_guids() {
    const GameInstance* game = engine.game();
    const World* world = game == nullptr ? nullptr : game->current_world();
    if (world == nullptr) return {};
    const NetGuid level = package_map.assign(world->level());
    return {package_map.assign(*world), level, records.first_guid_of_world()};
}

void Pipeline::forget_expired_exports(ClientConnection& client) const {
    client.baselines.forget_exports_if([&](NetGuid guid) { return package_map.find_export(guid) == nullptr; });
}

Pipeline::Legacy Pipeline::take_legacy() {
    assert(records.objects().empty());
    package_map.expire_released();
    package_map.forget_expired();
    Legacy legacy{std::move(package_map), counters, tick, records.current_world()};
    for (ClientConnection* client : connections.all()) {
        legacy.clients.push_back({&client->player, client->max_packet_bytes, std::move(client->stream),
                                  client->refusals, call_receiver.next_call(*client), client->fault()});
    }
    return legacy;
}

void Pipeline::inherit(Legacy legacy) {
    package_map = std::move(legacy.package_map);
    counters = legacy.counters;
    tick = legacy.tick;
    records.start_at_world(legacy.world);
    for (Legacy::Client& each : legacy.clients) {
        add_connection(*each.player, each.max_packet_bytes);
        ClientConnection& client = connections.at(*each.player);
        client.stream = std::move(each.stream);
        client.refusals = each.refusals;
        if (each.fault) client.fail(*each.fault);
        call_receiver.restart(client, each.first_call);
    }
}

void Pipeline::commit(NetTime now) {
    acks.process(connections, now);
    call_router.forget_acked_multicasts();
    capture();
    publish();
}

void Pipeline::capture() {
    run_ready_callbacks(engine);
    Lifecycle::free_pending_destroy(engine);
    local_viewer.capture();
    // What the local player's callbacks write and call belongs to this tick. Their own notifications wait for the next.
    const std::vector<std::shared_ptr<RequestState>> answers = requests_of(engine).take_answered();
    if (!local_viewer.notify() && answers.empty()) return;
    Requests::deliver(engine, answers);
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
    distance_pacer.update(records.change_set(), tick_of_state());
    pacer.offer_changes(records.change_set());
    ties.distribute();

    packers.forget_contents();
    review_channels(connections, records.change_set(), packers.own().bunches());
    packers.deliver();
    touch_wanted_actors();

    records.end_commit([this](const ActorRecord& actor) { return oldest_baseline(connections, actor); });
    interest.erase_retired(pacer);
    package_map.forget_expired();
    // What the review encoded points at records and names that may just have gone.
    packers.forget_contents();
    for (AuthorityObserver* observer : observers) observer->on_committed();
}

void Pipeline::send(NetTime now, Authority::PacketSink sink) {
    const Version newest = records.newest_version();
    pacer.take_due(now, tick_of_state(), newest, due_);
    runs.build(due_);
    connections.for_each_prefetched([&](ClientConnection& client) {
        client.start_send(tick_of_state());
        runs.limit(client, start_budget(client, options, now));
    });
    runs.join_long_runs();

    packers.pack(connections, runs, newest, now, sink);
    multicasts.on_sent(newest);
    acks.share_acked_channels(connections);
    touch_wanted_actors();
    for (AuthorityObserver* observer : observers) observer->on_sent();
}

std::size_t Pipeline::send_last_calls(ClientConnection& client, NetTime now, std::size_t max_bytes,
                                      Authority::PacketSink sink) {
    client.baselines.stop_sharing();
    call_router.queue_unacked_multicasts(client);
    acks.assume_all(client, false);

    // The sink is reliable, so each round counts as acked at once. That releases the channels that waited for it.
    std::size_t sent = 0;
    for (bool is_done = false; !is_done;) {
        const std::size_t round = packers.own().pack_last_calls(client, now, max_bytes - std::min(sent, max_bytes));
        packers.deliver(sink);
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
    for (ClientConnection* client : connections.all())
        encode_calls_that_need(package, *client, packers.own().bunches());
    packers.deliver();
    touch_wanted_actors();
    packers.forget_contents();
}

void Pipeline::touch_wanted_actors() {
    for (const ActorRecord* actor : packers.take_wanted_actors()) records.touch(*actor);
}

}  // namespace sheaf::detail
