#pragma once

#include "authority/capture/change_capture.hpp"
#include "authority/util/paged_array.hpp"

#include <sheaf/replication/export.hpp>
#include <sheaf/replication/work_counters.hpp>

#include <cassert>
#include <memory>
#include <set>
#include <vector>

namespace sheaf::detail {

/// Owns the records, and collects the change set. An actor that is not in it costs nothing in that tick.
class SHEAF_REPLICATION_API RecordTable {
public:
    RecordTable(PackageMap& package_map, WorkCounters& counters)
        : package_map_(package_map), counters_(counters), capture_(package_map) {}
    RecordTable(const RecordTable&) = delete;
    RecordTable& operator=(const RecordTable&) = delete;
    ~RecordTable();

    const ActorRecord& operator[](ActorId id) const { return actors_[id].record; }
    /// Destroyed actors are visited too, for as long as they have records.
    void for_each_actor(FunctionRef<void(const ActorRecord&)> visit) const;
    /// Every replicated object, by rising GUID.
    std::vector<const Object*> objects() const;
    ChangeSet change_set() const { return change_set_; }
    bool has_changes() const { return !change_set_.empty() || !written_.empty(); }
    Version newest_version() const { return capture_.next_version() - 1; }
    /// Whether the commit that is being published is the first that holds the actor.
    bool is_new(const ActorRecord& actor) const { return is_sealed_ && actor.created_at == newest_version(); }
    const ValueHistory& history() const { return capture_.history(); }
    const ReferrerIndex& referrers() const { return capture_.referrers(); }
    WorldNumber current_world() const { return current_world_; }
    /// No object in the current world has a lower dynamic GUID, unless it has moved there from the game instance.
    NetGuid first_guid_of_world() const { return first_guid_of_world_; }

    // What gameplay does during a tick.
    const ObjectRecord& add(Object& object);
    /// The record is not read before `capture`, which can prefetch many at once.
    void mark_written(const Object& object) { written_.push_back(record_of(object)); }
    void change_visibility(const ObjectRecord& subobject);
    /// Notes the subobject's place among the ends and creations of its actor.
    void note_end(const ObjectRecord& subobject);
    void set_end(const ActorRecord& actor, CloseReason reason) { writable(actor).end = reason; }
    /// Captures the object's last values. The record stays until the clients have heard of its end.
    void release(const ObjectRecord& released);
    /// A move removes the records of a subobject and of all inside it, and makes new ones with the same GUIDs under its
    /// new outer. Between these two steps the old ones still have their objects, so that calls can retain them.
    void begin_move(const ObjectRecord& subobject);
    const ObjectRecord& finish_move(const ObjectRecord& subobject);
    /// Returns a position for `written_since`, which then lists all that is written or added, dirty already or not.
    std::size_t watch_writes();
    [[nodiscard]] std::span<const ObjectRecord* const> written_since(std::size_t position) const {
        return std::span(written_).subspan(position);
    }
    /// The next `capture` turns references to it into gone ones.
    void mark_dead(NetGuid guid) { dead_.push_back(guid); }
    /// The same for an object that lives on under another GUID.
    void replace_guid(NetGuid previous, NetGuid next) { replaced_.emplace_back(previous, next); }
    /// Gives a new record the values of its object's last one, so that the next capture finds only real changes.
    void inherit_values(const ObjectRecord& heir, Snapshot values, bool was_shown_locally);
    /// The actor is in another level.
    void move_actor(const ActorRecord& moved);
    void start_at_world(WorldNumber world) { current_world_ = world; }
    void close_world();
    /// A multicast travels with the actor's next version.
    void note_multicast(const ActorRecord& actor) {
        assert(!is_sealed_);
        writable(actor).has_multicasts = true;
        add_to_change_set(writable(actor));
    }

    // What the interest stage asks for.
    void request_interest(const ActorRecord& actor);
    void on_interest_updated(const ActorRecord& actor) { writable(actor).needs_interest = false; }
    /// From now on a placed actor gets channels like any other.
    void touch(const ActorRecord& actor);
    /// For a destroyed actor that no channel needs any more.
    void erase(const ActorRecord& actor);

    // The steps of a commit.
    /// Captures all that was written, and may run more than once before `seal`. `local` gets the notifications that
    /// the local player is owed, if there is such a player.
    void capture(Notifications* local);
    /// The same for one object, at once.
    void capture(const ObjectRecord& record, Notifications& local);
    /// Gives each actor in the change set its new version.
    void seal();
    /// Empties the change set, and turns removed subobjects into tombstones. `oldest_baseline` says which tombstones
    /// no client needs any more.
    using OldestBaseline = FunctionRef<Version(const ActorRecord&)>;
    void end_commit(OldestBaseline oldest_baseline);

    void set_shown_locally(const ObjectRecord& record, bool is_shown, Roles roles, Roles next_roles) {
        writable(record).next_local_roles = next_roles;
        writable(record).is_shown_locally = is_shown;
        writable(record).local_roles = roles;
    }

private:
    /// Records leave this class as const, so that no other stage can write them.
    template <class Record>
    static Record& writable(const Record& record) {
        return const_cast<Record&>(record);
    }

    ObjectRecord& create_subobject_record(Object& object, ObjectRecord& outer);
    ActorRecord& create_actor_record(Object& object);
    void set_outer(ActorRecord& actor, const Object& object) const;
    void mark_removed(ObjectRecord& record) const;
    void replace_moved(ObjectRecord& old, bool has_ended);
    /// A client that gets a moved object anew makes its default subobjects, and must still hear which are gone.
    void move_named_tombstones(ActorRecord& from, ActorRecord& to, const std::set<NetGuid>& outers) const;
    /// Null if it is not in the change set.
    Change* find_change(const ActorRecord& actor);
    /// For anything but a routine change.
    Change& add_to_change_set(ActorRecord& actor);
    /// Gives the next version to what has been captured. It may be called again.
    void set_version(Change& change) const;
    void capture_written(ObjectRecord& record);

    PackageMap& package_map_;
    WorkCounters& counters_;
    ChangeCapture capture_;
    ClassLayouts layouts_;
    struct alignas(64) Place {
        ActorRecord record;
    };
    PagedArray<Place> actors_;  ///< By id.
    ActorId id_count_ = 0;
    std::vector<ActorId> free_ids_;
    std::vector<const ObjectRecord*> written_;
    std::size_t watched_ = 0;  ///< How many of those will report their next write.
    std::vector<const ObjectRecord*> capturing_;
    /// Those of the new objects that have yet to get their GUIDs.
    std::vector<const Class*> new_classes_;
    std::vector<Change> change_set_;
    std::vector<NetGuid> dead_;
    std::vector<std::pair<NetGuid, NetGuid>> replaced_;
    bool is_sealed_ = false;  ///< The change set has its version, and its commit has yet to end.
    WorldNumber current_world_ = 1;
    NetGuid first_guid_of_world_;
};

}  // namespace sheaf::detail
