#include "authority/game_events.hpp"

#include "reliable/connection_stats.hpp"

#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/world.hpp>

namespace sheaf::detail {

GameEvents::GameEvents(Pipeline& pipeline) : pipeline_(pipeline) {
    set_net_driver(pipeline.engine, this);
    module_unloading_ = pipeline.engine.module_unloading.subscribe(
        [this](Package& package) { pipeline_.commit_before_unloading(package); });
}

GameEvents::~GameEvents() {
    set_net_driver(pipeline_.engine, nullptr);
}

void GameEvents::object_registered(Object& object) {
    const ObjectRecord& record = pipeline_.records.add(object);
    pipeline_.local_viewer.on_registered(record);
    if (record.outer != nullptr) return;
    pipeline_.connections.add_actor(*record.actor);
    pipeline_.interest.add_actor(*record.actor);
    pipeline_.pacer.add_actor(*record.actor);
    pipeline_.distance_pacer.add_actor(*record.actor);
    pipeline_.acks.add_actor(*record.actor);
}

void GameEvents::visibility_changed(Object& subobject) {
    pipeline_.records.change_visibility(*record_of(subobject));
    pipeline_.call_router.on_subobject_changed(*record_of(subobject));
    pipeline_.ties.note_change(*record_of(subobject)->actor);
}

void GameEvents::object_moved(Object& subobject) {
    const ObjectRecord& left = *record_of(subobject);
    pipeline_.call_router.send_deferred(*left.actor);
    pipeline_.records.begin_move(left);
    pipeline_.call_router.on_subobject_changed(left);
    const ObjectRecord& arrived = pipeline_.records.finish_move(left);
    pipeline_.call_router.on_subobject_changed(arrived);
    pipeline_.ties.add({left.actor, arrived.actor});
}

void GameEvents::actor_moved(Actor& actor) {
    const ActorRecord& record = *record_of(actor)->actor;
    pipeline_.records.move_actor(record);
    pipeline_.interest.on_actor_changed(record);
    pipeline_.ties.note_change(record);
}

void GameEvents::guid_replaced(NetGuid previous, const Object& object) {
    pipeline_.records.replace_guid(previous, object.net_guid());
    if (const ObjectRecord* record = record_of(object)) pipeline_.local_viewer.on_guid_replaced(previous, *record);
}

void GameEvents::level_added(Level& level) {
    // A client takes any static GUID below its main level's for one of an earlier world.
    pipeline_.world_guids();
    pipeline_.package_map.assign(level);
    pipeline_.interest.levels().add(level);
    for (AuthorityObserver* observer : pipeline_.observers) observer->on_level_added(level);
}

void GameEvents::send_together(std::span<const Object* const> objects) {
    std::vector<const ActorRecord*> actors;
    for (const Object* object : objects) {
        if (const ObjectRecord* record = nearest_record(object)) actors.push_back(record->actor);
    }
    pipeline_.ties.add(std::move(actors));
}

void GameEvents::predict_together(const Connection& client, std::span<const Actor* const> actors) {
    ClientConnection* connection = pipeline_.connections.find(&client);
    if (connection == nullptr) return;
    std::vector<const ActorRecord*> records;
    for (const Actor* actor : actors) {
        if (record_of(*actor) == nullptr) continue;
        // A client predicts only what it has a channel for, since it cannot tell an untouched actor from a hidden one.
        pipeline_.records.touch(*records.emplace_back(record_of(*actor)->actor));
    }
    pipeline_.ties.add_for(std::move(records), connection);
}

void GameEvents::spawn_predicted(const Connection& client, const Actor& actor, std::uint32_t key) {
    if (ClientConnection* connection = pipeline_.connections.find(&client))
        connection->expect_adoption(actor.net_guid(), key);
}

void GameEvents::object_ending(Object& object) {
    const ObjectRecord& record = *record_of(object);
    pipeline_.call_router.send_deferred(*record.actor);
    if (record.outer != nullptr)
        pipeline_.records.note_end(record);
    else
        pipeline_.local_viewer.notify_last_values(*record.actor);
}

void GameEvents::object_stopping(Object& object, EndPlayReason reason) {
    const ObjectRecord& record = *record_of(object);
    pipeline_.call_router.send_deferred(*record.actor);
    if (record.outer != nullptr) return;
    // A world's subsystems are removed one by one, whatever ends the world.
    const World* world = object.world();
    const bool is_travel = reason == EndPlayReason::travel || (world != nullptr && world->is_destroying());
    pipeline_.records.set_end(*record.actor, is_travel ? CloseReason::travel : CloseReason::destroyed);
    if (!is_travel) pipeline_.interest.on_actor_stopping(*record.actor);
}

void GameEvents::object_released(Object& object) {
    RecordTable& records = pipeline_.records;
    if (const ObjectRecord* record = record_of(object)) {
        const ActorRecord& actor = *record->actor;
        pipeline_.call_router.send_deferred(actor);
        if (record == &actor) {
            // An actor that never started has not stopped either.
            if (actor.end == CloseReason::none) records.set_end(actor, CloseReason::destroyed);
            pipeline_.interest.on_actor_releasing(actor);
        }
        pipeline_.local_viewer.on_releasing(*record);
        records.release(*record);
        pipeline_.ties.note_change(actor);
        if (record == &actor) {
            pipeline_.interest.retire(actor);
            pipeline_.distance_pacer.remove_actor(actor);
            pipeline_.multicasts.forget(actor);
        } else if (record->is_removed) {
            pipeline_.call_router.on_subobject_changed(*record);
        }
    }
    pipeline_.package_map.release(object);
    records.mark_dead(object.net_guid());
    if (const auto* level = cast<Level>(&object); level != nullptr && level->is_added()) {
        pipeline_.interest.remove_level(level->net_guid());
        pipeline_.package_map.expire_inside(level->net_guid());
    } else if (level != nullptr) {
        records.close_world();
        pipeline_.interest.close_world();
        pipeline_.package_map.expire_released();
    }
}

void GameEvents::interest_changed(Actor& actor) {
    const ActorRecord& record = *record_of(actor)->actor;
    pipeline_.interest.on_actor_changed(record);
    pipeline_.call_router.on_audience_changed(record);
    pipeline_.ties.note_change(record);
}

void GameEvents::groups_changed(Connection& connection) {
    if (connection.is_local()) pipeline_.local_viewer.on_groups_changed();
    if (ClientConnection* client = pipeline_.connections.find(&connection)) {
        pipeline_.interest.on_groups_changed(*client);
        pipeline_.call_router.on_audience_changed(*client);
    }
}

void GameEvents::presence_changed(const Connection& connection) {
    for (AuthorityObserver* observer : pipeline_.observers) observer->on_presence_changed(connection);
}

CallResult GameEvents::send_call(Object& object, const Rpc& rpc, const void* arguments, Connection* target) {
    const Result<CallResult> result = pipeline_.call_router.send(object, rpc, arguments, target);
    if (!result) {
        refuse({target != nullptr ? target->primary().id() : 0, &object, rpc.name, result.error()});
        return CallResult::refused;
    }
    if (target == nullptr && *result == CallResult::queued) {
        for (AuthorityObserver* observer : pipeline_.observers) observer->on_multicast(object, rpc, arguments);
    }
    return *result;
}

void GameEvents::offer_call(Object& object, const Rpc& rpc, const void* arguments, const Connection& target) {
    if (ClientConnection* client = pipeline_.connections.find(&target))
        pipeline_.call_router.send_hint(object, rpc, arguments, *client);
}

void GameEvents::call_refused(const Object& object, const Rpc& rpc, std::string_view reason) {
    refuse({0, &object, rpc.name, reason});
}

void GameEvents::call_threw(const Object& object, const Rpc& rpc) {
    for (AuthorityObserver* observer : pipeline_.observers) observer->on_call_threw(object, rpc);
}

void GameEvents::refuse(const RefusedCall& call) {
    for (AuthorityObserver* observer : pipeline_.observers) observer->on_call_refused(call);
    refusals_.add(call);
}

ConnectionStats GameEvents::stats(const Connection& connection) const {
    const ClientConnection* client = pipeline_.connections.find(&connection);
    if (client == nullptr) return {};
    const std::size_t queued_bytes = client->queues.bytes() + pipeline_.call_router.unacked_multicasts(*client).bytes;
    return connection_stats(client->stream, queued_bytes, client->refusals.count());
}

std::optional<std::pair<double, double>> GameEvents::updates_around(const Object& object, const Connection& viewer,
                                                                    double moment) const {
    const ClientConnection* client = pipeline_.connections.find(&viewer);
    const ObjectRecord* record = record_of(object);
    const std::optional<ChannelSlot> channel =
        client != nullptr && record != nullptr ? client->channels.find_open(*record->actor) : std::nullopt;
    if (!channel || moment < 1) return std::nullopt;
    const bool has_log = client->update_log.has_entry(*channel);
    if (!has_log && !record->actor->has_update_rate) return std::nullopt;

    const auto has_reached = [&](std::uint64_t tick) {
        const std::optional<bool> known = has_log ? client->update_log.has_reached(*channel, tick) : std::nullopt;
        return known ? *known : pipeline_.pacer.was_due(*record->actor, tick);
    };
    // The value was at rest in a longer gap.
    constexpr std::uint64_t longest_gap = 256;
    const auto whole = static_cast<std::uint64_t>(moment);
    std::uint64_t before = whole;
    std::uint64_t after = whole + 1;
    while (before > 0 && whole - before < longest_gap && !has_reached(before)) --before;
    while (after <= client->update_log.tick() && !has_reached(after)) ++after;
    if (after > client->update_log.tick() || after == before + 1) return std::nullopt;
    return std::pair(static_cast<double>(before), static_cast<double>(after));
}

double GameEvents::delay_by_distance(const Object& object, const Connection& viewer, double tick) const {
    const ClientConnection* client = pipeline_.connections.find(&viewer);
    const ObjectRecord* record = record_of(object);
    const std::optional<ChannelSlot> channel =
        client != nullptr && record != nullptr ? client->channels.find_open(*record->actor) : std::nullopt;
    const ChannelRates::Rate* rate = channel ? client->rates.find(*channel) : nullptr;
    return rate != nullptr ? rate->delay.at(tick) : 0;
}

}  // namespace sheaf::detail
