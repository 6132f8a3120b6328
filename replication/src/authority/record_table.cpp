#include "authority/record_table.hpp"

#include <sheaf/core/world/world.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

/// A client that is further behind than this many removals gets the actor whole.
constexpr std::size_t tombstones_kept = 64;

void forget_old_tombstones(ActorRecord& actor) {
    auto excess = std::ranges::count_if(actor.tombstones, [](const Tombstone& each) { return !each.name; }) -
                  static_cast<std::ptrdiff_t>(tombstones_kept);
    std::erase_if(actor.tombstones, [&](const Tombstone& each) {
        if (each.name || excess-- <= 0) return false;
        actor.tombstones_forgotten_through = each.removed_at;
        return true;
    });
}

}  // namespace

RecordTable::~RecordTable() {
    const auto detach = [](const ObjectRecord& record) {
        if (record.object != nullptr) state_of(*record.object).record = nullptr;
    };
    for (const auto& actor : actors_) {
        detach(*actor);
        for (const auto& subobject : actor->subobjects) detach(*subobject);
    }
}

ObjectRecord& RecordTable::create_record(Object& object) {
    if (ObjectRecord* outer = record_of(*object.outer())) {
        ObjectRecord& record = *outer->actor->subobjects.emplace_back(std::make_unique<ObjectRecord>());
        record.actor = outer->actor;
        record.outer = outer;
        record.own_audiences = audiences_of(state_of(object).visibility);
        record.was_ever_hidden = record.own_audiences != all_audiences;
        if (state_of(object).has_stable_name()) record.name = std::make_unique<Export>(package_map_.describe(object));
        return record;
    }
    ActorRecord& actor = *actors_.emplace_back(std::make_unique<ActorRecord>());
    actor.actor = &actor;
    actor.index_in_table = static_cast<std::uint32_t>(actors_.size() - 1);
    actor.outer_guid = object.outer()->net_guid();
    actor.is_actor = object.is_a<Actor>();
    actor.is_in_world = object.world() != nullptr;
    actor.priority = object.type().info().priority;
    actor.update_interval = object.type().info().update_interval;
    actor.is_untouched = object.net_guid().is_static();
    actor.needs_interest = true;
    if (actor.is_untouched) actor.version_for.fill(actor.version = 1);
    return actor;
}

void RecordTable::add(Object& object) {
    const NetGuid guid = package_map_.assign(object);
    ObjectRecord& record = create_record(object);
    ActorRecord& actor = *record.actor;
    record.object = &object;
    record.guid = guid;
    record.layout = &layouts_.of(object.type());
    record.changed_at.resize(record.layout->properties.size());
    actor.has_conditions = actor.has_conditions || record.layout->has_conditions || record.was_ever_hidden;
    state_of(object).record = &record;

    if (guid.is_static()) {
        record.created_at = actor.version;
        capture_.capture_baseline(record);
    } else {
        record.created_at = capture_.next_version();
        record.values = record.layout->defaults;
        actor.changed_for |= record.audiences();
        state_of(object).dirty = ~std::uint64_t{0};
    }
    queue_written(record);
}

void RecordTable::queue_written(ObjectRecord& record) {
    if (record.outer != nullptr && !std::exchange(record.is_listed_as_dirty, true)) {
        record.actor->ensure_extras().dirty_subobjects.push_back(&record);
    }
    queue(*record.actor);
}

void RecordTable::change_visibility(ObjectRecord& record) {
    ActorRecord& actor = *record.actor;
    const AudienceSet before = record.audiences();
    record.own_audiences = audiences_of(state_of(*record.object).visibility);
    record.was_ever_hidden = true;
    actor.has_conditions = true;
    actor.changed_for |= static_cast<AudienceSet>(before ^ record.audiences());
    if (record.created_at != capture_.next_version()) actor.visibility_changed_at = capture_.next_version();
    queue(actor);
}

void RecordTable::release(ObjectRecord& record) {
    ActorRecord& actor = *record.actor;
    capture_.capture(record);
    capture_.forget(record);
    state_of(*std::exchange(record.object, nullptr)).record = nullptr;
    // What goes down with its actor is not removed first, so that its last values reach the clients.
    if (record.outer != nullptr && actor.fate == CloseReason::none) {
        record.has_departed = true;
        actor.has_departures = true;
        actor.changed_for |= record.audiences();
    }
    queue(actor);
}

void RecordTable::queue(ActorRecord& record) {
    if (record.is_queued) return;
    record.is_queued = true;
    queue_.push_back(&record);
}

void RecordTable::touch(ActorRecord& record) {
    if (!record.is_untouched) return;
    record.is_untouched = false;
    record.needs_interest = true;
    queue(record);
}

void RecordTable::capture() {
    for_each_ahead(
        std::span(written_), [](const ObjectRecord* record) { prefetch(*record); },
        [&](ObjectRecord* record) { queue_written(*record); });
    written_.clear();
    for (const NetGuid guid : dead_) capture_.bury(guid, [&](ActorRecord& referrer) { queue(referrer); });
    dead_.clear();

    const auto prefetch_record = [](const ActorRecord* actor) { prefetch(*actor); };
    const auto prefetch_values = [](const ActorRecord* actor) {
        actor->prefetch_values();
        if (const Actor* live = actor->as_actor()) prefetch(*live);
        prefetch_all(actor->observers);
    };
    for_each_in_steps(std::span(queue_), prefetch_record, prefetch_values,
                      [&](ActorRecord* actor) { capture(*actor); });
}

void RecordTable::capture(ActorRecord& actor) {
    if (!actor.is_destroyed()) {
        // The location is an actor's first property.
        actor.has_moved = actor.has_moved || (state_of(*actor.object).dirty & 1U) != 0;
        capture_.capture(actor);
    }
    if (!actor.extras) return;
    for (ObjectRecord* subobject : actor.extras->dirty_subobjects) {
        subobject->is_listed_as_dirty = false;
        if (subobject->object != nullptr) capture_.capture(*subobject);
    }
    actor.extras->dirty_subobjects.clear();
}

void RecordTable::seal() {
    counters_.actors_visited += queue_.size();
    for (ActorRecord* actor : queue_) {
        const AudienceSet changed = std::exchange(actor->changed_for, 0);
        // Even a change that nobody may see takes the version, since records carry its number.
        actor->previous_version = std::exchange(actor->version, capture_.next_version());
        if (changed == 0) continue;
        for (Audience audience = 0; audience < audience_count; ++audience) {
            if (includes(changed, audience)) actor->version_for[audience] = actor->version;
        }
        actor->due_for |= changed;
        if (!actor->is_destroyed()) touch(*actor);
    }
    if (!queue_.empty()) capture_.close_version();
}

void RecordTable::end_commit() {
    std::erase_if(queue_, [](ActorRecord* actor) {
        if (actor->has_departures) entomb_departed(*actor);
        actor->has_moved = false;
        actor->has_departures = false;
        // One that was touched after interest was updated has its turn in the next commit.
        actor->is_queued = actor->needs_interest && !actor->is_destroyed();
        return !actor->is_queued;
    });
}

void RecordTable::entomb_departed(ActorRecord& actor) {
    for (const auto& subobject : actor.subobjects) {
        if (!subobject->has_departed) continue;
        std::erase_if(actor.tombstones,
                      [&](const Tombstone& each) { return each.name && each.name->outer == subobject->guid; });
        // A client removes what is inside an object with it.
        if (subobject->outer->has_departed) continue;
        actor.tombstones.push_back(
            {subobject->guid, actor.version, subobject->audiences(), std::move(subobject->name)});
    }
    std::erase_if(actor.subobjects, [](const auto& subobject) { return subobject->has_departed; });
    forget_old_tombstones(actor);
}

void RecordTable::erase(ActorRecord& record) {
    const std::uint32_t index = record.index_in_table;
    std::swap(actors_[index], actors_.back());
    actors_[index]->index_in_table = index;
    actors_.pop_back();
}

}  // namespace sheaf::detail
