#pragma once

#include "authority/capture/record_table.hpp"
#include "replay/actor_writer.hpp"

#include <sheaf/core/object/signal.hpp>
#include <sheaf/core/world/level.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

#include <map>
#include <vector>

namespace sheaf::detail::replay {

/// Puts a frame's records in the order in which a player needs them.
class FrameBuilder {
public:
    FrameBuilder(Engine& engine, const RecordTable& records, const PackageMap& package_map);
    FrameBuilder(const FrameBuilder&) = delete;
    FrameBuilder& operator=(const FrameBuilder&) = delete;
    ~FrameBuilder() = default;

    // These go into the next `add_changes`.
    void note_level(const Level& level);
    void note_call(const Object& object, const Rpc& rpc, const void* arguments);
    /// Right after the change set has been sealed.
    void add_changes(ByteWriter& frame);
    /// After a commit.
    void add_checkpoint(ByteWriter& frame);

private:
    struct NotedCall {
        const ActorRecord* actor = nullptr;
        ByteWriter record;
    };

    struct NotedLevel {
        NetGuid world;
        ByteWriter record;
        bool is_written = false;
    };

    /// The recorded world's new levels, then the wanted actors' changes and calls.
    void add_changes_of(ByteWriter& frame, FunctionRef<bool(const ActorRecord&)> is_wanted);
    void add_removed_levels(ByteWriter& frame);
    void add_features(ByteWriter& frame) const;
    void add_level(ByteWriter& frame) const;
    bool is_in_recorded_world(const ActorRecord& actor) const;

    Engine& engine_;
    const RecordTable& records_;
    const PackageMap& package_map_;
    Definitions definitions_;
    ActorWriter actors_{engine_, definitions_};
    std::vector<NotedCall> calls_;
    std::map<NetGuid, NotedLevel> added_levels_;
    WorldGuids world_;
    bool features_changed_ = true;
    std::vector<ScopedSubscription> subscriptions_;
};

}  // namespace sheaf::detail::replay
