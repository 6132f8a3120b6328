#include "authority/driver.hpp"

#include "reliable/link_stats.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/replication/detail/replay_recorder.hpp>

namespace sheaf::detail {

Authority::Driver::Driver(Engine& owner, const AuthorityOptions& settings) : engine(owner), options(settings) {
    set_net_driver(engine, this);
    // The last values of the module's objects can only be encoded while their classes exist.
    module_unloading_ = engine.module_unloading.subscribe([this](Package& /*package*/) {
        records.capture();
        publish();
    });
    if (options.recorder != nullptr) options.recorder->attach(records, package_map);
    if (options.trace == nullptr) return;
    survey = std::make_unique<TraceSurvey>(engine, *options.trace, package_map, records, links, false);
}

Authority::Driver::~Driver() {
    set_net_driver(engine, nullptr);
}

void Authority::Driver::commit() {
    capture_changes();
    publish();
}

void Authority::Driver::publish() {
    records.seal();
    if (options.recorder != nullptr) options.recorder->note_changes();
    contents.start_tick();
    interest.update();
    outgoing.deliver_waiting();
    for (ActorRecord* actor : records.queued()) {
        if (actor->due_for != 0) pacer.offer(*actor);
    }
    review_channels();
    records.end_commit();
    interest.erase_retired();
    package_map.forget_expired();
    // What the review encoded points at names that may just have gone.
    contents.start_tick();
    if (survey) survey->after_commit(tick);
}

void Authority::Driver::set_trace(TraceSink* trace) {
    options.trace = trace;
    contents.set_tracing(trace != nullptr);
    bunches.set_tracing(trace != nullptr);
    incoming.set_trace(trace);
    survey.reset();
    if (trace == nullptr) return;
    survey = std::make_unique<TraceSurvey>(engine, *trace, package_map, records, links, true);
    survey->catch_up(tick);
}

void Authority::Driver::capture_changes() {
    const GameInstance* game = engine.game();
    const Connection* oldest = game == nullptr ? nullptr : game->find_inner<Connection>();
    const bool has_local_player = oldest != nullptr && oldest->is_local();
    records.changes().set_local_player(has_local_player ? oldest : nullptr);

    Lifecycle::free_doomed(engine);
    records.capture();
    if (!has_local_player) return;
    // What these callbacks write and call belongs to this tick. Their own notifications wait for the next.
    records.changes().notifications().run([&](NetGuid guid) {
        const Object* target = package_map.find(guid);
        return target != nullptr ? AnchorPtr::of(target) : AnchorPtr::make_gone();
    });
    Lifecycle::free_doomed(engine);
    records.capture();
}

void Authority::Driver::review_channels() {
    for (const ActorRecord* actor : records.queued()) {
        if (!actor->has_departures && actor->visibility_changed_at != actor->version) continue;
        for (const auto [link, slot] : actor->observers) links[link].channels.to_review.push_back(slot);
    }
    for (Link* link : links.all()) {
        for (const Slot slot : link->channels.to_review) bunches.review(*link, slot);
        link->channels.to_review.clear();
    }
}

void Authority::Driver::object_stopping(Object& object, EndPlayReason reason) {
    ObjectRecord& record = *record_of(object);
    if (record.outer != nullptr) return;
    // A world's subsystems are removed one by one, whatever ends the world.
    const World* world = object.world();
    const bool is_travel = reason == EndPlayReason::travel || (world != nullptr && world->is_destroying());
    record.actor->fate = is_travel ? CloseReason::travel : CloseReason::destroyed;
    if (!is_travel) interest.close_if_hidden(*record.actor);
}

void Authority::Driver::object_released(Object& object) {
    if (ObjectRecord* record = record_of(object)) {
        ActorRecord& actor = *record->actor;
        if (record == &actor) {
            // It never began its life, so it never stopped.
            if (actor.fate == CloseReason::none) actor.fate = CloseReason::destroyed;
            interest.take_last_look(actor, actor.has_waiting_calls);
            outgoing.deliver_last(actor);
        }
        records.release(*record);
        if (record == &actor) interest.retire(actor);
    }
    package_map.release(object);
    records.mark_dead(object.net_guid());
    if (object.is_a<Level>()) {
        interest.forget_world();
        package_map.expire_released();
    }
}

void Authority::Driver::interest_changed(Actor& actor) {
    ActorRecord& record = *record_of(actor)->actor;
    record.needs_interest = true;
    records.queue(record);
}

void Authority::Driver::groups_changed(Connection& connection) {
    if (Link* link = links.find(&connection)) link->needs_interest = true;
}

CallResult Authority::Driver::send_call(Object& object, const Rpc& rpc, const void* arguments, Connection* target) {
    const char* refusal = nullptr;
    const CallResult result = outgoing.send(object, rpc, arguments, target, refusal);
    if (refusal != nullptr)
        own_refusals_.refuse(options.trace, tick, target != nullptr ? target->id() : 0, &object, rpc.name, refusal);
    if (options.recorder != nullptr && target == nullptr && result == CallResult::queued)
        options.recorder->note_multicast(object, rpc, arguments);
    return result;
}

void Authority::Driver::call_refused(const Object& object, const Rpc& rpc, std::string_view reason) {
    own_refusals_.refuse(options.trace, tick, 0, &object, rpc.name, reason);
}

ConnectionStats Authority::Driver::stats(const Connection& connection) const {
    const Link* link = links.find(&connection);
    if (link == nullptr) return {};
    return link_stats(link->stream, link->channels.queued_calls.bytes + link->channels.pinned_bytes,
                      link->refusals.count());
}

}  // namespace sheaf::detail
