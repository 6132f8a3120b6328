#include "authority/capture/record_table.hpp"

#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

void add_tombstones(ActorRecord& actor) {
    std::erase_if(actor.tombstones, [&](const Tombstone& each) {
        const ObjectRecord* outer = each.name ? actor.find(each.name->outer) : nullptr;
        return outer != nullptr && outer->is_removed;
    });
    std::erase_if(actor.subobject_changes->removals, [&](const PendingRemoval& each) {
        ObjectRecord& record = *each.record;
        // A client removes what is inside an object along with it, so only the outermost needs a tombstone.
        if (record.is_removed && !record.outer->is_removed) {
            actor.tombstones.push_back(
                {record.guid, actor.version, record.audiences(), each.ended_after, std::move(record.name)});
        }
        return record.is_removed;
    });
    std::erase_if(actor.subobjects, [](const auto& subobject) { return subobject->is_removed; });
}

/// Drops the tombstones that every client has acked. Past `limits::subobjects` it drops more, and a client that is so
/// far behind gets the whole actor again.
void prune_tombstones(ActorRecord& actor, RecordTable::OldestBaseline oldest_baseline) {
    constexpr std::size_t fewest_to_prune = 32;
    std::size_t& prune_at = actor.subobject_changes->prune_tombstones_at;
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
    for (const Object* object : objects()) NetView(*object).set_record(nullptr);
}

void RecordTable::for_each_actor(FunctionRef<void(const ActorRecord&)> visit) const {
    for (const auto& actor : actors_) {
        if (actor) visit(*actor);
    }
}

std::vector<const Object*> RecordTable::objects() const {
    std::vector<const Object*> objects;
    for_each_actor([&](const ActorRecord& actor) {
        objects.push_back(actor.object);
        for (const auto& subobject : actor.subobjects) objects.push_back(subobject->object);
    });
    std::erase(objects, nullptr);
    std::ranges::sort(objects, {}, &Object::net_guid);
    return objects;
}

ObjectRecord& RecordTable::create_subobject_record(Object& object, ObjectRecord& outer) {
    ActorRecord& actor = *outer.actor;
    if (!actor.subobject_changes) actor.subobject_changes = std::make_unique<SubobjectChanges>();
    const auto place = std::ranges::upper_bound(actor.subobjects, creation_order(object.net_guid()), {},
                                                [](const auto& each) { return creation_order(each->guid); });
    ObjectRecord& record = **actor.subobjects.insert(place, std::make_unique<ObjectRecord>());
    record.actor = &actor;
    record.outer = &outer;
    record.own_audiences = audiences_of(NetView(object).visibility());
    record.was_ever_hidden = record.own_audiences != all_audiences;
    if (NetView(object).has_stable_name()) record.name = std::make_unique<Export>(package_map_.describe(object));
    return record;
}

ActorRecord& RecordTable::create_actor_record(Object& object) {
    if (free_ids_.empty()) {
        free_ids_.push_back(static_cast<ActorId>(actors_.size()));
        actors_.emplace_back();
    }
    ActorRecord& actor = *(actors_[free_ids_.back()] = std::make_unique<ActorRecord>());
    actor.id = free_ids_.back();
    free_ids_.pop_back();

    actor.actor = &actor;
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

const ObjectRecord& RecordTable::add(Object& object) {
    assert(record_of(object) == nullptr);
    const NetGuid guid = package_map_.assign(object);
    const ObjectRecord* outer = record_of(*object.outer());
    ObjectRecord& record =
        outer != nullptr ? create_subobject_record(object, writable(*outer)) : create_actor_record(object);
    ActorRecord& actor = *record.actor;
    record.object = &object;
    record.guid = guid;
    record.layout = &layouts_.of(object.type());
    record.changed_at.resize(record.layout->properties.size());
    actor.has_conditions = actor.has_conditions || record.layout->has_conditions || record.was_ever_hidden;
    NetView(object).set_record(&record);

    if (guid.is_static()) {
        record.created_at = actor.version;
        capture_.capture_level_values(record);
    } else {
        record.created_at = capture_.next_version();
        record.values = record.layout->defaults;
        actor.changed_for |= record.audiences();
        NetView(object).mark_all_dirty();
    }
    add_written(record);
    return record;
}

void RecordTable::add_written(ObjectRecord& record) {
    if (record.outer != nullptr && !std::exchange(record.is_listed_as_dirty, true))
        record.actor->subobject_changes->dirty.push_back(&record);
    add_to_change_set(*record.actor);
}

void RecordTable::add_to_change_set(ActorRecord& actor) {
    if (actor.is_in_change_set) return;
    actor.is_in_change_set = true;
    change_set_.push_back(&actor);
}

void RecordTable::change_visibility(const ObjectRecord& subobject) {
    ObjectRecord& record = writable(subobject);
    ActorRecord& actor = *record.actor;
    const AudienceSet before = record.audiences();
    record.own_audiences = audiences_of(NetView(*record.object).visibility());
    record.was_ever_hidden = true;
    actor.has_new_visibility = true;
    actor.has_conditions = true;
    actor.changed_for |= static_cast<AudienceSet>(before ^ record.audiences());
    if (record.created_at != capture_.next_version()) actor.visibility_changed_at = capture_.next_version();
    add_to_change_set(actor);
}

void RecordTable::note_end(const ObjectRecord& subobject) {
    ObjectRecord& record = writable(subobject);
    if (std::exchange(record.has_ended, true)) return;
    record.actor->subobject_changes->removals.push_back({&record, package_map_.newest_dynamic_guid()});
}

void RecordTable::release(const ObjectRecord& released) {
    ObjectRecord& record = writable(released);
    ActorRecord& actor = *record.actor;
    capture_.capture(record);
    capture_.forget(record);
    NetView(*std::exchange(record.object, nullptr)).set_record(nullptr);

    // A subobject that ends with its actor is not removed first, so that its last values reach the clients.
    if (record.outer != nullptr && (actor.end == CloseReason::none || record.is_inside_ended())) {
        if (!record.is_inside_ended()) note_end(record);
        record.is_removed = true;
        actor.has_removals = true;
        actor.changed_for |= record.audiences();
    }
    add_to_change_set(actor);
}

void RecordTable::close_world() {
    ++current_world_;
    first_guid_of_world_ = NetGuid::make(package_map_.newest_dynamic_guid().index() + 1, false);
}

void RecordTable::request_interest(const ActorRecord& actor) {
    writable(actor).needs_interest = true;
    add_to_change_set(writable(actor));
}

void RecordTable::touch(const ActorRecord& actor) {
    if (!actor.is_untouched) return;
    writable(actor).is_untouched = false;
    request_interest(actor);
}

void RecordTable::erase(const ActorRecord& actor) {
    assert(actor.is_destroyed() && !actor.is_in_change_set);
    free_ids_.push_back(actor.id);
    actors_[actor.id].reset();
}

void RecordTable::capture(Notifications* local) {
    for_each_ahead(
        std::span(written_), [](const ObjectRecord* record) { prefetch(*record); },
        [&](const ObjectRecord* record) { add_written(writable(*record)); });
    written_.clear();

    capture_.set_notifications(local);
    std::ranges::sort(dead_);
    capture_.clear_references(dead_, [&](ActorRecord& referrer) { add_to_change_set(referrer); });
    dead_.clear();

    const auto prefetch_record = [](const ActorRecord* actor) { prefetch(*actor); };
    const auto prefetch_values = [](const ActorRecord* actor) {
        actor->prefetch_values();
        if (const Actor* live = actor->as_actor()) prefetch(*live);
    };
    for_each_in_steps(std::span(change_set_), prefetch_record, prefetch_values,
                      [&](ActorRecord* actor) { capture_actor(*actor); });
    capture_.set_notifications(nullptr);
}

void RecordTable::capture(const ObjectRecord& record, Notifications& local) {
    capture_.set_notifications(&local);
    capture_.capture(writable(record));
    capture_.set_notifications(nullptr);
}

void RecordTable::capture_actor(ActorRecord& actor) {
    if (!actor.is_destroyed()) {
        // The location is an actor's first property.
        actor.has_moved = actor.has_moved || (NetView(*actor.object).dirty_bits() & 1U) != 0;
        capture_.capture(actor);
    }
    if (!actor.subobject_changes) return;
    for (ObjectRecord* subobject : actor.subobject_changes->dirty) {
        subobject->is_listed_as_dirty = false;
        if (subobject->object != nullptr) capture_.capture(*subobject);
    }
    actor.subobject_changes->dirty.clear();
}

void RecordTable::seal() {
    counters_.actors_visited += change_set_.size();
    for (ActorRecord* actor : change_set_) {
        // Even a change that nobody may see takes the version, since the actor's records carry its number.
        assert(actor->version < capture_.next_version());
        actor->previous_version = std::exchange(actor->version, capture_.next_version());
        actor->committed_for = std::exchange(actor->changed_for, 0);
        if (actor->committed_for == 0) continue;
        for (Audience audience = 0; audience < audience_count; ++audience) {
            if (includes(actor->committed_for, audience)) actor->version_for[audience] = actor->version;
        }
        if (!actor->is_destroyed()) touch(*actor);
    }
    if (!change_set_.empty()) capture_.close_version();
}

void RecordTable::end_commit(OldestBaseline oldest_baseline) {
    counters_.references_visited = capture_.referrers().references_visited();
    std::erase_if(change_set_, [&](ActorRecord* actor) {
        if (actor->has_removals) {
            add_tombstones(*actor);
            prune_tombstones(*actor, oldest_baseline);
        }
        actor->committed_for = 0;
        actor->has_new_visibility = false;
        actor->has_moved = false;
        actor->has_removals = false;
        // An actor that was touched after the interest stage stays for the next commit.
        actor->is_in_change_set = actor->needs_interest && !actor->is_destroyed();
        return !actor->is_in_change_set;
    });
}

}  // namespace sheaf::detail
