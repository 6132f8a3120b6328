#pragma once

#include "authority/capture/record_table.hpp"
#include "replay/actor_writer.hpp"

#include <sheaf/core/object/signal.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

#include <vector>

namespace sheaf::detail::replay {

/// Puts a frame's records in the order in which a player needs them.
class FrameBuilder {
public:
    FrameBuilder(Engine& engine, const RecordTable& records, const PackageMap& package_map);
    FrameBuilder(const FrameBuilder&) = delete;
    FrameBuilder& operator=(const FrameBuilder&) = delete;
    ~FrameBuilder() = default;

    /// It goes into the next `add_changes`.
    void note_call(const Object& object, const Rpc& rpc, const void* arguments);
    /// Right after the change set has been sealed.
    void add_changes(ByteWriter& frame);
    /// After a commit.
    void add_checkpoint(ByteWriter& frame);

private:
    struct NotedCall {
        NetGuid home;
        ByteWriter record;
    };

    /// The changes and calls of the actors whose homes are wanted.
    void add_changes_of(ByteWriter& frame, FunctionRef<bool(NetGuid home)> is_wanted);
    void add_features(ByteWriter& frame) const;
    void add_level(ByteWriter& frame) const;
    bool is_in_recorded_world(NetGuid home) const;

    Engine& engine_;
    const RecordTable& records_;
    Definitions definitions_;
    ActorWriter actors_{engine_, definitions_};
    std::vector<NotedCall> calls_;
    WorldGuids world_;
    bool features_changed_ = true;
    std::vector<ScopedSubscription> subscriptions_;
};

}  // namespace sheaf::detail::replay
