#pragma once

#include "authority/pipeline.hpp"

#include <sheaf/core/detail/net_driver.hpp>
#include <sheaf/replication/export.hpp>

namespace sheaf::detail {

/// Passes what gameplay does during a tick to the stages that must know it at once.
class SHEAF_REPLICATION_API GameEvents final : public NetDriver {
public:
    explicit GameEvents(Pipeline& pipeline);
    GameEvents(const GameEvents&) = delete;
    GameEvents& operator=(const GameEvents&) = delete;
    ~GameEvents();

    void object_registered(Object& object) override;
    void object_changed(Object& object) override { pipeline_.records.mark_written(object); }
    void visibility_changed(Object& subobject) override;
    void object_moved(Object& subobject) override;
    void actor_moved(Actor& actor) override;
    void guid_replaced(NetGuid previous, const Object& object) override;
    void level_added(Level& level) override;
    void destroy_requested(Object& object) override { pipeline_.ties.note_change(*record_of(object)->actor); }
    void send_together(std::span<const Object* const> objects) override;
    void predict_together(const Connection& client, std::span<const Actor* const> actors) override;
    void spawn_predicted(const Connection& client, const Actor& actor, std::uint32_t key) override;
    void object_ending(Object& object) override;
    void object_stopping(Object& object, EndPlayReason reason) override;
    void object_released(Object& object) override;
    void interest_changed(Actor& actor) override;
    void groups_changed(Connection& connection) override;
    void presence_changed(const Connection& connection) override;
    CallResult send_call(Object& object, const Rpc& rpc, const void* arguments, Connection* target) override;
    void offer_call(Object& object, const Rpc& rpc, const void* arguments, const Connection& target) override;
    void call_refused(const Object& object, const Rpc& rpc, std::string_view reason) override;
    void call_threw(const Object& object, const Rpc& rpc) override;
    ConnectionStats stats(const Connection& connection) const override;
    [[nodiscard]] std::optional<std::pair<double, double>> updates_around(const Object& object,
                                                                          const Connection& viewer,
                                                                          double moment) const override;
    [[nodiscard]] double delay_by_distance(const Object& object, const Connection& viewer, double tick) const override;

private:
    void refuse(const RefusedCall& call);

    Pipeline& pipeline_;
    RefusalLog refusals_;
    ScopedSubscription module_unloading_;
};

}  // namespace sheaf::detail
