#pragma once

#include "replay/actor_reader.hpp"

#include <sheaf/core/detail/net_driver.hpp>
#include <sheaf/core/world/level.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail::replay {

/// Applies frames to a client's engine, in the place of a proxy.
class FramePlayer final : public NetDriver {
public:
    explicit FramePlayer(Engine& engine);
    FramePlayer(const FramePlayer&) = delete;
    FramePlayer& operator=(const FramePlayer&) = delete;
    ~FramePlayer();

    /// Runs the callbacks too.
    Result<> play(std::string_view records);
    /// Ends all replicated objects before a seek, also those that would outlive the level that a checkpoint opens.
    Result<> clear();
    std::vector<const Object*> objects() const { return actors_.objects(); }

    void object_registered(Object& object) override;
    void object_released(Object& object) override;
    CallResult send_call(Object& object, const Rpc& rpc, const void* arguments, Connection* target) override;
    void call_refused(const Object& object, const Rpc& rpc, std::string_view reason) override;

private:
    Result<> play_record(ByteReader& in);
    void play_features(ByteReader& in);
    Result<> play_level(ByteReader& in);
    Result<> play_added_level(ByteReader& in);
    Result<> play_removed_level(ByteReader& in);
    void play_move(ByteReader& in);
    LevelDescription find_level(const std::string& name, const std::string& package);
    Result<> play_name(ByteReader& in);
    void play_call(ByteReader& in);

    Engine& engine_;

    GuidTable guids_{engine_};
    Notifications notifications_;
    ReplicaWriter writer_{guids_, notifications_};
    ProxyObserver no_observer_;
    DeferredCallbacks callbacks_{engine_, guids_, writer_, notifications_, no_observer_};
    BunchApplier applier_{guids_, writer_, callbacks_};
    Mismatches mismatches_;
    RecordedClasses classes_{engine_, mismatches_};
    ActorReader actors_{guids_, writer_.layouts(), applier_, classes_, mismatches_};
    std::vector<ScopedSubscription> subscriptions_;
};

}  // namespace sheaf::detail::replay
