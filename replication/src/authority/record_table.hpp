#pragma once

#include "authority/change_capture.hpp"

#include <sheaf/replication/work_counters.hpp>

#include <memory>
#include <vector>

namespace sheaf::detail {

/// Owns the records, and queues the actors that gameplay touched in this tick. No other actor is ever looked at.
class RecordTable {
public:
    RecordTable(PackageMap& package_map, WorkCounters& counters)
        : package_map_(package_map), counters_(counters), capture_(package_map) {}
    RecordTable(const RecordTable&) = delete;
    RecordTable& operator=(const RecordTable&) = delete;
    ~RecordTable();

    void add(Object& object);
    /// The record is not read before `capture`, which can fetch many at once.
    void mark_written(ObjectRecord& record) { written_.push_back(&record); }
    void change_visibility(ObjectRecord& record);
    /// Notes the subobject's place among the ends and creations of its actor.
    void note_end(ObjectRecord& record);
    /// Takes the object's last values. The record stays until the clients have heard.
    void release(ObjectRecord& record);
    /// References to it are turned into gone ones by the next `capture`.
    void mark_dead(NetGuid guid) { dead_.push_back(guid); }

    void queue(ActorRecord& record);
    /// From now on a placed actor gets channels like any other.
    void touch(ActorRecord& record);
    const std::vector<ActorRecord*>& queued() const { return queue_; }
    bool has_news() const { return !queue_.empty() || !written_.empty(); }

    /// Captures all that was written. It may run more than once before `seal`.
    void capture();
    /// Gives each changed actor its new version.
    void seal();
    /// Empties the queue, and turns removed subobjects into tombstones. `oldest_baseline` says which tombstones no
    /// client needs any more.
    using OldestBaseline = FunctionRef<Version(const ActorRecord&)>;
    void end_commit(OldestBaseline oldest_baseline);
    /// For a destroyed actor that no channel needs any more.
    void erase(ActorRecord& record);

    WorldNumber current_world() const { return current_world_; }
    /// Dynamic GUIDs from this on were assigned after the last world had closed.
    NetGuid first_guid_of_world() const { return first_guid_of_world_; }
    void close_world();

    Version newest_version() const { return capture_.next_version() - 1; }
    ChangeCapture& changes() { return capture_; }
    const std::vector<std::unique_ptr<ActorRecord>>& all() const { return actors_; }

private:
    ObjectRecord& create_record(Object& object);
    void queue_written(ObjectRecord& record);
    void capture(ActorRecord& actor);
    static void add_tombstones(ActorRecord& actor);

    PackageMap& package_map_;
    WorkCounters& counters_;
    ChangeCapture capture_;
    ClassLayouts layouts_;
    std::vector<std::unique_ptr<ActorRecord>> actors_;
    std::vector<ObjectRecord*> written_;
    std::vector<ActorRecord*> queue_;
    std::vector<NetGuid> dead_;
    WorldNumber current_world_ = 1;
    NetGuid first_guid_of_world_;
};

}  // namespace sheaf::detail
