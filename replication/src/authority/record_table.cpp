#include "authority/record_table.hpp"

#include <sheaf/core/world/world.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <sheaf/core/detail/net_view.hpp>

namespace sheaf::detail {
namespace {

/// Drops the tombstones that every client has acked. Past a bound it drops more, and a client that is so far behind
/// gets the actor whole.
void prune_tombstones(ActorRecord& actor, RecordTable::OldestBaseline oldest_baseline) {
    constexpr std::size_t fewest_to_prune = 32;
    std::size_t& prune_at = actor.ensure_extras().prune_tombstones_at;
    if (actor.tombstones.size() < std::max(prune_at, fewest_to_prune)) return;

    const Version acked = oldest_baseline(actor);
    std::size_t left = actor.tombstones.size();
    std::erase_if(actor.tombstones, [&](const Tombstone& each) {
        const bool is_in_bounds = left-- <= limits::subobjects;
        if (each.name || (each.removed_at > acked && is_in_bounds)) return false;
        actor.tombstones_forgotten_through = each.removed_at;
        return true;
    });
    prune_at = 2 * actor.tombstones.size();
}

}  // namespace

RecordTable::~RecordTable() {
    const auto detach = [](const ObjectRecord& record) {
        if (record.object != nullptr) NetView(*record.object).set_record(nullptr);
    };
    for (const auto& actor : actors_) {
        detach(*actor);
        for (const auto& subobject : actor->subobjects) detach(*subobject);
    }
}

ObjectRecord& RecordTable::create_record(Object& object) {
    if (ObjectRecord* outer = record_of(*object.outer())) {
        auto& siblings = outer->actor->subobjects;
        const auto place = std::ranges::upper_bound(siblings, creation_order(object.net_guid()), {},
                                                    [](const auto& each) { return creation_order(each->guid); });
        ObjectRecord& record = **siblings.insert(place, std::make_unique<ObjectRecord>());
        record.actor = outer->actor;
        record.outer = outer;
        record.own_audiences = audiences_of(NetView(object).visibility());
        record.was_ever_hidden = record.own_audiences != all_audiences;
        if (NetView(object).has_stable_name()) record.name = std::make_unique<Export>(package_map_.describe(object));
        return record;
    }
    ActorRecord& actor = *actors_.emplace_back(std::make_unique<ActorRecord>());
    actor.actor = &actor;
    actor.index_in_table = static_cast<std::uint32_t>(actors_.size() - 1);
    actor.outer_guid = object.outer()->net_guid();
    actor.is_actor = object.is_a<Actor>();
    actor.world = object.world() != nullptr ? current_world_ : 0;
    actor.priority = object.type().info().priority;
    actor.update_interval = object.type().info().update_interval;
    actor.is_untouched = object.net_guid().is_static();
    actor.needs_interest = true;
    if (actor.is_untouched) actor.version_for.fill(actor.version = level_version);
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
    NetView(object).set_record(&record);

    if (guid.is_static()) {
        record.created_at = actor.version;
        capture_.capture_baseline(record);
    } else {
        record.created_at = capture_.next_version();
        record.values = record.layout->defaults;
        actor.changed_for |= record.audiences();
        NetView(object).mark_all_dirty();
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
    record.own_audiences = audiences_of(NetView(*record.object).visibility());
    record.was_ever_hidden = true;
    actor.has_new_visibility = true;
    actor.has_conditions = true;
    actor.changed_for |= static_cast<AudienceSet>(before ^ record.audiences());
    if (record.created_at != capture_.next_version()) actor.visibility_changed_at = capture_.next_version();
    queue(actor);
}

void RecordTable::note_end(ObjectRecord& record) {
    if (std::exchange(record.has_ended, true)) return;
    record.actor->ensure_extras().departures.push_back({&record, package_map_.newest_dynamic_guid()});
}

void RecordTable::close_world() {
    ++current_world_;
    first_guid_of_world_ = NetGuid::make(package_map_.newest_dynamic_guid().index() + 1, false);
}

void RecordTable::release(ObjectRecord& record) {
    ActorRecord& actor = *record.actor;
    capture_.capture(record);
    capture_.forget(record);
    NetView(*std::exchange(record.object, nullptr)).set_record(nullptr);
    // What goes down with its actor is not removed first, so that its last values reach the clients.
    if (record.outer != nullptr && (actor.fate == CloseReason::none || record.is_inside_ended())) {
        if (!record.is_inside_ended()) note_end(record);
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
    std::ranges::sort(dead_);
    capture_.clear_references(dead_, [&](ActorRecord& referrer) { queue(referrer); });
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
        actor.has_moved = actor.has_moved || (NetView(*actor.object).dirty_bits() & 1U) != 0;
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

void RecordTable::end_commit(OldestBaseline oldest_baseline) {
    counters_.references_visited = capture_.referrers().references_visited();
    std::erase_if(queue_, [&](ActorRecord* actor) {
        if (actor->has_departures) {
            add_tombstones(*actor);
            prune_tombstones(*actor, oldest_baseline);
        }
        actor->has_new_visibility = false;
        actor->has_moved = false;
        actor->has_departures = false;
        // One that was touched after interest was updated has its turn in the next commit.
        actor->is_queued = actor->needs_interest && !actor->is_destroyed();
        return !actor->is_queued;
    });
}

void RecordTable::add_tombstones(ActorRecord& actor) {
    std::erase_if(actor.tombstones, [&](const Tombstone& each) {
        const ObjectRecord* outer = each.name ? actor.find(each.name->outer) : nullptr;
        return outer != nullptr && outer->has_departed;
    });
    std::erase_if(actor.extras->departures, [&](const Departure& each) {
        ObjectRecord& record = *each.record;
        // A client removes what is inside an object with it.
        if (record.has_departed && !record.outer->has_departed) {
            actor.tombstones.push_back(
                {record.guid, actor.version, record.audiences(), each.ended_after, std::move(record.name)});
        }
        return record.has_departed;
    });
    std::erase_if(actor.subobjects, [](const auto& subobject) { return subobject->has_departed; });
}

void RecordTable::erase(ActorRecord& record) {
    const std::uint32_t index = record.index_in_table;
    std::swap(actors_[index], actors_.back());
    actors_[index]->index_in_table = index;
    actors_.pop_back();
}

}  // namespace sheaf::detail
