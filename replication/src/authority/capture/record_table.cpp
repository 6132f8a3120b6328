#include "authority/capture/record_table.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/subsystem/subsystem.hpp>
#include <sheaf/core/world/level.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <cassert>
#include <limits>
#include <ranges>
#include <stdexcept>

namespace sheaf::detail {
namespace {

void add_tombstones(ActorRecord& actor) {
    std::erase_if(actor.inner->tombstones, [&](const Tombstone& each) {
        const ObjectRecord* outer = each.name ? actor.find(each.name->outer) : nullptr;
        return outer != nullptr && outer->is_removed;
    });
    std::erase_if(actor.inner->removals, [&](const PendingRemoval& each) {
        ObjectRecord& record = *each.record;
        if (record.needs_tombstone()) {
            actor.inner->tombstones.push_back({record.guid, actor.version, record.condition(), each.ended_before,
                                               each.moved, std::move(record.name)});
        }
        return record.is_removed;
    });
    std::erase_if(actor.inner->by_guid, [](const ObjectRecord* subobject) { return subobject->is_removed; });
    std::erase_if(actor.inner->records, [](const auto& subobject) {
        if (subobject->is_removed) subobject->unlist();
        return subobject->is_removed;
    });
}

/// Drops the tombstones that every client has acked. Past `limits::subobjects` it drops more, and a client that is so
/// far behind gets the whole actor again.
void prune_tombstones(ActorRecord& actor, RecordTable::OldestBaseline oldest_baseline) {
    constexpr std::size_t fewest_to_prune = 32;
    std::size_t& prune_at = actor.inner->prune_tombstones_at;
    if (actor.tombstones().size() < std::max(prune_at, fewest_to_prune)) return;

    const Version acked = oldest_baseline(actor);
    std::size_t left = actor.tombstones().size();
    std::erase_if(actor.inner->tombstones, [&](const Tombstone& each) {
        const bool is_in_bounds = left-- <= limits::subobjects;
        if (each.name || (each.removed_at > acked && is_in_bounds)) return false;
        actor.needs_open_before = std::max(actor.needs_open_before, each.removed_at);
        return true;
    });
    prune_at = 2 * actor.tombstones().size();
}

/// Visits the records of the object and of all inside it, outers first.
void for_each_record_in(const Object& object, FunctionRef<void(const ObjectRecord&)> visit) {
    if (record_of(object) == nullptr) return;
    visit(*record_of(object));
    for_each_inner(object, [&](const Object& inner) { for_each_record_in(inner, visit); });
}

/// A collection creates all its subsystems before it initialises the first, so some may have a GUID and be yet to
/// begin. Returns the lowest number among those and all inside them. A new Manager is an exception, since on
/// a client it should begin with all of them.
std::uint32_t first_not_begun(const ObjectRecord& ending, Version next_version) {
    std::uint32_t first = ending.actor->inner->next_number;
    const auto is_waiting = [&](const ObjectRecord* record) {
        for (; record->outer != nullptr && record->created_at == next_version; record = record->outer) {
            const auto* subsystem = cast<Subsystem>(record->object);
            if (record->outer->created_at != next_version)
                return subsystem != nullptr && !subsystem->is_initialised() && !subsystem->is_destroying();
        }
        return false;
    };
    for (const auto& each : ending.actor->subobjects() | std::views::reverse) {
        if (each.get() == &ending || !is_waiting(each.get())) break;
        first = each->number;
    }
    return first;
}

}  // namespace

RecordTable::~RecordTable() {
    for (const Object* object : objects()) NetView(*object).set_record(nullptr);
}

void RecordTable::for_each_actor(FunctionRef<void(const ActorRecord&)> visit) const {
    for (ActorId id = 0; id < id_count_; ++id) {
        if (actors_[id].record.id != no_actor) visit(actors_[id].record);
    }
}

std::vector<const Object*> RecordTable::objects() const {
    std::vector<const Object*> objects;
    for_each_actor([&](const ActorRecord& actor) {
        objects.push_back(actor.object);
        for (const auto& subobject : actor.subobjects()) objects.push_back(subobject->object);
    });
    std::erase(objects, nullptr);
    std::ranges::sort(objects, {}, &Object::net_guid);
    return objects;
}

ObjectRecord& RecordTable::create_subobject_record(Object& object, ObjectRecord& outer) {
    ActorRecord& actor = *outer.actor;
    if (!actor.inner) actor.inner = std::make_unique<Subobjects>();
    if (actor.inner->next_number == std::numeric_limits<std::uint32_t>::max())
        throw std::overflow_error("an actor has had 2^32 subobjects, which is the limit");
    ObjectRecord& record = *actor.inner->records.emplace_back(std::make_unique<ObjectRecord>());
    std::vector<const ObjectRecord*>& by_guid = actor.inner->by_guid;
    by_guid.insert(std::ranges::upper_bound(by_guid, object.net_guid(), {}, &ObjectRecord::guid), &record);
    record.actor = &actor;
    record.outer = &outer;

    record.number = actor.inner->next_number++;
    record.own_condition = Condition(NetView(object).visibility());
    record.was_ever_hidden = !record.own_condition.is_public();
    if (NetView(object).has_stable_name()) record.name = std::make_unique<Export>(package_map_.describe(object));
    return record;
}

ActorRecord& RecordTable::create_actor_record(Object& object) {
    if (free_ids_.empty()) {
        actors_.add(id_count_);
        free_ids_.push_back(id_count_++);
    }
    ActorRecord& actor = actors_[free_ids_.back()].record;
    actor.id = free_ids_.back();
    free_ids_.pop_back();

    actor.actor = &actor;
    actor.is_actor = object.is_a<Actor>();
    set_outer(actor, object);
    actor.survives_travel = object.type().info().survives_travel;
    actor.has_update_rate = object.type().info().update_interval != NetTime(0);
    actor.is_untouched = object.net_guid().is_static();
    actor.needs_interest = true;
    if (actor.is_untouched) actor.version_for.fill(actor.version = level_version);
    return actor;
}

void RecordTable::set_outer(ActorRecord& actor, const Object& object) const {
    actor.outer_guid = object.outer()->net_guid();
    actor.is_in_added_level = actor.is_actor && static_cast<const Level*>(object.outer())->is_added();
    actor.world = object.world() != nullptr ? current_world_ : 0;
}

void RecordTable::move_actor(const ActorRecord& moved) {
    ActorRecord& actor = writable(moved);
    package_map_.assign(*actor.object->outer());
    // A client takes the older GUIDs that it lacks for destroyed, and a survivor may only be hidden from it.
    if (actor.world != current_world_) {
        for_each_record_in(*actor.object, [&](const ObjectRecord& each) {
            first_guid_of_world_ = std::min(first_guid_of_world_, each.guid);
        });
    }
    set_outer(actor, *actor.object);
    actor.needs_open_before = capture_.next_version();
    actor.changed_for = all_audiences;
    request_interest(actor);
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
    actor.has_interpolated = actor.has_interpolated || object.type().info().has_interpolated;

    actor.has_conditions = actor.has_conditions || record.layout->has_conditions() || record.was_ever_hidden;
    NetView(object).set_record(&record);

    if (guid.is_static()) {
        record.created_at = actor.version;
        capture_.capture_level_values(record);
    } else {
        record.created_at = capture_.next_version();
        record.values = record.layout->defaults();
        actor.changed_for |= record.condition().audiences();
        NetView(object).mark_all_dirty();
    }
    if (outer != nullptr && record.created_at > level_version) {
        record.last_change = capture_.next_version();
        record.list_as_newest();
    }
    const Class& type = object.type();
    const bool is_named = type.net_guid() && (!object.is_a<Actor>() || type.default_object()->net_guid());
    if (!is_named && std::ranges::find(new_classes_, &type) == new_classes_.end()) new_classes_.push_back(&type);
    written_.push_back(&record);
    add_to_change_set(actor);
    return record;
}

Change* RecordTable::find_change(const ActorRecord& actor) {
    const bool is_listed = actor.change_index < change_set_.size() && change_set_[actor.change_index].actor == &actor;
    return is_listed ? &change_set_[actor.change_index] : nullptr;
}

Change& RecordTable::add_to_change_set(ActorRecord& actor) {
    if (Change* change = find_change(actor)) {
        change->is_routine = false;
        return *change;
    }
    actor.change_index = static_cast<std::uint32_t>(change_set_.size());
    Change& change = change_set_.emplace_back();
    change.actor = &actor;
    change.id = actor.id;
    return change;
}

void RecordTable::set_version(Change& change) const {
    ActorRecord& actor = writable(*change.actor);
    // Even a change that nobody may see takes the version, since the actor's records carry its number.
    if (actor.version != capture_.next_version())
        actor.previous_version = std::exchange(actor.version, capture_.next_version());
    change.audiences |= std::exchange(actor.changed_for, 0);
    for (Audience audience = 0; audience < audience_count; ++audience) {
        if (includes(change.audiences, audience)) actor.version_for[audience] = actor.version;
    }
}

void RecordTable::change_visibility(const ObjectRecord& subobject) {
    ObjectRecord& record = writable(subobject);
    ActorRecord& actor = *record.actor;
    const Condition before = record.condition();
    record.own_condition = Condition(NetView(*record.object).visibility());
    record.was_ever_hidden = true;
    actor.has_new_visibility = true;
    actor.has_conditions = true;
    const bool has_named_groups = actor.as_actor() != nullptr && ActorAccess::groups(*actor.as_actor()).size() > 1;
    actor.changed_for |= before.audiences_that_differ(record.condition(), has_named_groups);
    if (record.created_at != capture_.next_version()) actor.visibility_changed_at = capture_.next_version();
    add_to_change_set(actor);
}

void RecordTable::note_end(const ObjectRecord& subobject) {
    ObjectRecord& record = writable(subobject);
    if (record.has_ended) return;
    record.has_ended = true;
    record.actor->inner->removals.push_back({&record, first_not_begun(record, capture_.next_version())});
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
        mark_removed(record);
    }
    add_to_change_set(actor);
}

void RecordTable::mark_removed(ObjectRecord& record) const {
    ActorRecord& actor = *record.actor;
    record.is_removed = true;
    actor.has_removals = true;
    actor.older_changed_at = actor.last_removal = capture_.next_version();
    actor.changed_for |= record.condition().audiences();
}

void RecordTable::begin_move(const ObjectRecord& subobject) {
    note_end(subobject);
    for_each_record_in(*subobject.object, [&](const ObjectRecord& each) {
        mark_removed(writable(each));
        writable(each).has_moved = true;
        subobject.actor->inner->removals.back().moved.push_back(each.guid);
    });
    // A reliable bunch that is under way may hold what has just left.
    subobject.actor->has_new_visibility = true;
    subobject.actor->inner->has_had_moves = true;
    add_to_change_set(*subobject.actor);
}

const ObjectRecord& RecordTable::finish_move(const ObjectRecord& subobject) {
    const Object& object = *subobject.object;
    std::set<NetGuid> moved;
    for_each_record_in(object, [&](const ObjectRecord& each) {
        moved.insert(each.guid);
        replace_moved(writable(each), &each != &subobject && each.has_ended);
    });
    const ObjectRecord& arrived = *record_of(object);
    writable(arrived).has_moved_in = true;
    arrived.actor->has_new_visibility = true;
    move_named_tombstones(*subobject.actor, *arrived.actor, moved);
    return arrived;
}

void RecordTable::replace_moved(ObjectRecord& old, bool has_ended) {
    Object& object = *std::exchange(old.object, nullptr);
    capture_.forget(old);
    NetView(object).set_record(nullptr);

    // With the values so far, the next capture finds only real changes, which the local player is then told of.
    ObjectRecord& record = writable(add(object));
    record.values = old.values;
    capture_.remember(record);
    record.has_moved_in = old.has_moved_in;
    record.is_shown_locally = old.is_shown_locally;
    record.local_roles = record.next_local_roles = old.local_roles;
    record.actor->has_conditions = record.actor->has_conditions || old.is_conditional();
    if (!has_ended) return;
    // An inner that had ended before its outer moved is removed from the new actor. In the old, it goes with that
    // outer.
    note_end(record);
    old.has_ended = false;
}

void RecordTable::inherit_values(const ObjectRecord& heir, Snapshot values, bool was_shown_locally) {
    ObjectRecord& record = writable(heir);
    record.values = std::move(values);
    capture_.remember(record);
    record.actor->has_conditions = record.actor->has_conditions || !was_shown_locally;
}

void RecordTable::move_named_tombstones(ActorRecord& from, ActorRecord& to, const std::set<NetGuid>& outers) const {
    std::vector<Tombstone> moving;
    for (Tombstone& each : from.inner->tombstones) {
        if (each.name && outers.contains(each.name->outer)) moving.push_back(std::exchange(each, {}));
    }
    if (moving.empty()) return;
    std::erase_if(from.inner->tombstones, [](const Tombstone& each) { return !each.guid; });
    for (Tombstone& each : moving) {
        each.removed_at = to.last_removal = capture_.next_version();
        each.condition = to.find(each.name->outer)->condition();
        each.ended_before = to.inner->next_number;
        to.inner->tombstones.push_back(std::move(each));
    }
}

std::size_t RecordTable::watch_writes() {
    for (; watched_ < written_.size(); ++watched_) {
        if (const Object* object = written_[watched_]->object) NetView(*object).report_next_write();
    }
    return watched_;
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
    assert(actor.is_destroyed() && find_change(actor) == nullptr);
    free_ids_.push_back(actor.id);
    actors_[actor.id].record = {};
}

void RecordTable::capture(Notifications* local) {
    capture_.set_notifications(local);
    std::ranges::sort(dead_);
    const auto note_referrer = [&](ActorRecord& referrer) { add_to_change_set(referrer); };
    for (const auto& [previous, next] : std::exchange(replaced_, {}))
        capture_.replace_references(std::span(&previous, 1), next, note_referrer);
    capture_.replace_references(dead_, gone_guid, note_referrer);
    dead_.clear();

    // What the game writes meanwhile, in a serialize function, is listed for the next capture.
    capturing_.clear();
    std::swap(written_, capturing_);
    watched_ = 0;
    for_each_in_steps(
        std::span(capturing_), [](const ObjectRecord* record) { prefetch_lines(record, record_lines); },
        [](const ObjectRecord* record) {
            if (record->outer != nullptr) prefetch_lines(record->actor, record_lines);
            prefetch_line(record->values.changed_at());
            prefetch_line(record->object);
        },
        [](const ObjectRecord* record) { ChangeCapture::prefetch_written(*record); },
        [&](const ObjectRecord* record) { capture_written(writable(*record)); });
    capture_.set_notifications(nullptr);
}

void RecordTable::capture(const ObjectRecord& record, Notifications& local) {
    capture_.set_notifications(&local);
    capture_.capture(writable(record));
    capture_.set_notifications(nullptr);
    add_to_change_set(*record.actor);
}

void RecordTable::capture_written(ObjectRecord& record) {
    ActorRecord& actor = *record.actor;
    // The location is an actor's first property.
    const bool has_moved =
        &record == &actor && actor.as_actor() != nullptr && (NetView(*actor.object).dirty_bits() & 1U) != 0;
    if (record.object != nullptr) capture_.capture(record);

    const Change* earlier = find_change(actor);
    const bool is_routine = earlier != nullptr ? earlier->is_routine : !actor.is_untouched && !actor.has_update_rate;
    Change& change = add_to_change_set(actor);
    change.is_routine = is_routine;
    if (has_moved && !actor.is_destroyed()) {
        change.has_moved = true;
        change.location = actor.as_actor()->location;
    }
    if (is_routine) set_version(change);
}

void RecordTable::seal() {
    // An open names its class, or an actor's default object. Encoding may run on any thread, so it assigns nothing.
    for (const Class* type : new_classes_) {
        package_map_.assign(*type);
        if (type->derives_from<Actor>()) package_map_.assign(*type->default_object());
    }
    new_classes_.clear();

    counters_.actors_visited += change_set_.size();
    for (Change& change : change_set_) {
        if (change.is_routine) continue;
        set_version(change);
        if (change.audiences != 0 && !change.actor->is_destroyed()) touch(*change.actor);
    }
    is_sealed_ = !change_set_.empty();
    if (is_sealed_) capture_.close_version();
}

void RecordTable::end_commit(OldestBaseline oldest_baseline) {
    counters_.references_visited = capture_.referrers().references_visited();
    std::uint32_t kept = 0;
    for (const Change& change : change_set_) {
        if (change.is_routine) continue;
        ActorRecord& actor = writable(*change.actor);
        if (actor.has_removals) {
            add_tombstones(actor);
            prune_tombstones(actor, oldest_baseline);
        }
        actor.has_new_visibility = actor.has_removals = actor.has_multicasts = false;
        // An actor that was touched after the interest stage stays for the next commit.
        if (!actor.needs_interest || actor.is_destroyed()) continue;
        actor.change_index = kept;
        change_set_[kept++] = {&actor, actor.id};
    }
    change_set_.resize(kept);
    is_sealed_ = false;
}

}  // namespace sheaf::detail
