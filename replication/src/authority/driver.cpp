#include "authority/driver.hpp"

#include "reliable/link_stats.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <algorithm>

namespace sheaf::detail {

Authority::Driver::Driver(Engine& owner, const AuthorityOptions& settings) : engine(owner), options(settings) {
    set_net_driver(engine, this);
    // The last values of the module's objects can only be encoded while their classes exist.
    module_unloading_ = engine.module_unloading.subscribe([this](Package& package) {
        local_viewer.capture();
        publish();
        pin_parting_objects(package);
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
    outgoing.send_all_deferred();
    interest.touch_referenced(package_map);
    records.seal();
    if (options.recorder != nullptr) options.recorder->note_changes();
    contents.start_tick();
    interest.update();
    for (ActorRecord* actor : records.queued()) {
        if (actor->due_for != 0) pacer.offer(*actor);
    }
    review_channels();
    bunches.request_channels();
    records.end_commit([this](const ActorRecord& actor) { return oldest_baseline(actor); });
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
    Lifecycle::free_pending_destroy(engine);
    local_viewer.capture();
    // What these callbacks write and call belongs to this tick. Their own notifications wait for the next.
    if (!local_viewer.notify()) return;
    Lifecycle::free_pending_destroy(engine);
    local_viewer.capture();
}

void Authority::Driver::review_channels() {
    for (const ActorRecord* actor : records.queued()) {
        if (!actor->has_new_visibility) continue;
        for (const auto [link, slot] : actor->observers) {
            // One that was closing before this tick has been dealt with, and is told nothing newer.
            if (!links[link].channels[slot].is_closing()) links[link].channels.to_review.push_back(slot);
        }
    }
    for (Link* link : links.all()) {
        for (const Slot slot : link->channels.to_review) bunches.review(*link, slot);
        link->channels.to_review.clear();
    }
}

void Authority::Driver::pin_parting_objects(const Package& package) {
    const auto needs_package = [&](const PartingObject* each) { return each->record.layout->type.outer() == &package; };
    for (Link* link : links.all()) {
        for (const Slot slot : link->channels.slots_with_extras()) {
            ChannelExtras& extras = link->channels.extras(slot);
            if (std::ranges::none_of(extras.targets.parting(), needs_package)) continue;
            if (!link->channels[slot].is_closing()) {
                if (extras.pinned) link->channels.unpin(slot);
                bunches.pin(*link, slot);
                link->channels.mark_pending(slot);
            }
            extras.targets.drop_parting();
        }
    }
    bunches.request_channels();
    contents.start_tick();
}

Version Authority::Driver::oldest_baseline(const ActorRecord& actor) const {
    Version oldest = actor.version;
    for (const auto [link, slot] : actor.observers) {
        const ChannelTable& channels = links[link].channels;
        // Calls may need a removed subobject even on a channel that has sent nothing.
        if (!channels[slot].is_closing() && (channels[slot].was_sent || channels[slot].has_extras))
            oldest = std::min(oldest, channels.baseline(slot));
    }
    return oldest;
}

void Authority::Driver::object_registered(Object& object) {
    records.add(object);
    local_viewer.note_registered(*record_of(object));
}

void Authority::Driver::visibility_changed(Object& subobject) {
    records.change_visibility(*record_of(subobject));
    outgoing.note_subobject_change(*record_of(subobject));
}

void Authority::Driver::object_ending(Object& object) {
    ObjectRecord& record = *record_of(object);
    outgoing.send_deferred(*record.actor);
    if (record.outer != nullptr)
        records.note_end(record);
    else
        local_viewer.notify_last_values(*record.actor);
}

void Authority::Driver::object_stopping(Object& object, EndPlayReason reason) {
    ObjectRecord& record = *record_of(object);
    outgoing.send_deferred(*record.actor);
    if (record.outer != nullptr) return;
    // A world's subsystems are removed one by one, whatever ends the world.
    const World* world = object.world();
    const bool is_travel = reason == EndPlayReason::travel || (world != nullptr && world->is_destroying());
    record.actor->fate = is_travel ? CloseReason::travel : CloseReason::destroyed;
    if (!is_travel) interest.note_who_lost_sight(*record.actor);
}

void Authority::Driver::object_released(Object& object) {
    if (ObjectRecord* record = record_of(object)) {
        ActorRecord& actor = *record->actor;
        outgoing.send_deferred(actor);
        if (record == &actor) {
            // It never began its life, so it never stopped.
            if (actor.fate == CloseReason::none) actor.fate = CloseReason::destroyed;
            interest.take_last_look(actor);
        }
        records.release(*record);
        if (record == &actor)
            interest.retire(actor);
        else if (record->has_departed)
            outgoing.note_subobject_change(*record);
    }
    package_map.release(object);
    records.mark_dead(object.net_guid());
    if (object.is_a<Level>()) {
        records.close_world();
        interest.forget_world();
        package_map.expire_released();
    }
}

void Authority::Driver::interest_changed(Actor& actor) {
    ActorRecord& record = *record_of(actor)->actor;
    interest.note_change(record);
    outgoing.note_audience_change(record);
}

void Authority::Driver::groups_changed(Connection& connection) {
    if (connection.is_local()) local_viewer.note_groups_changed();
    if (Link* link = links.find(&connection)) {
        link->needs_interest = true;
        outgoing.note_audience_change(*link);
    }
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
