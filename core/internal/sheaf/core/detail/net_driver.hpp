#pragma once

#include <sheaf/core/detail/prediction_events.hpp>
#include <sheaf/core/detail/rpc.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/world/connection.hpp>
#include <sheaf/core/world/level.hpp>

#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace sheaf::detail {

/// The interface through which `core` reports gameplay to replication. `Authority` and `Proxy` implement it.
class NetDriver {
public:
    /// An object starts to replicate. On a client, this is called only for placed actors and default subobjects. The
    /// outer already replicates, unless the object has a channel of its own. A placed object's dirty bits mark what the
    /// level set.
    virtual void object_registered(Object& /*object*/) {}
    /// The first write since the object's dirty bits were last cleared, or since `NetView::report_next_write`.
    virtual void object_changed(Object& /*object*/) {}
    virtual void visibility_changed(Object& /*subobject*/) {}
    /// On the authority: a subobject with a record has a new outer, which replicates too.
    virtual void object_moved(Object& /*subobject*/) {}
    /// On the authority: a spawned actor with a record is in another level, of the same world or of the next.
    virtual void actor_moved(Actor& /*actor*/) {}
    /// On the authority: the object that was released under that GUID lives on under its present one.
    virtual void guid_replaced(NetGuid /*previous*/, const Object& /*object*/) {}
    /// An added level exists, and its actors are about to replicate.
    virtual void level_added(Level& /*level*/) {}
    /// An object with a record has been queued for destruction.
    virtual void destroy_requested(Object& /*object*/) {}
    /// See `World::send_together`.
    virtual void send_together(std::span<const Object* const> /*objects*/) {}
    /// The same for one client, which predicts these actors and must have them as of one tick.
    virtual void predict_together(const Connection& /*client*/, std::span<const Actor* const> /*actors*/) {}
    /// That client may have spawned the actor already, under that key.
    virtual void spawn_predicted(const Connection& /*client*/, const Actor& /*actor*/, std::uint32_t /*key*/) {}
    /// An object with a record is destroyed separately from its outer. The call fixes its order among its siblings'
    /// begins and ends. It comes just before end of play for an actor or a component, and from `destroy` for any other
    /// object.
    virtual void object_ending(Object& /*object*/) {}
    /// An object with a record is about to run its end-of-play callbacks.
    virtual void object_stopping(Object& /*object*/, EndPlayReason /*reason*/) {}
    /// An object with a record or a GUID is about to be freed, or stops replicating. Its inners were reported first.
    virtual void object_released(Object& object) = 0;

    /// The actor's owning connection, group or relevance rule may have changed.
    virtual void interest_changed(Actor& /*actor*/) {}
    virtual void groups_changed(Connection& /*connection*/) {}
    /// On the authority: the client has gone away or come back.
    virtual void presence_changed(const Connection& /*connection*/) {}

    /// `target` is null for a multicast and for a server RPC.
    virtual CallResult send_call(Object& object, const Rpc& rpc, const void* arguments, Connection* target) = 0;
    /// Gives the id that the answer will carry, or the reason for a refusal.
    virtual Result<std::uint64_t> send_request(Object& /*object*/, const Rpc& /*rpc*/, const void* /*arguments*/) {
        return Error{"there is no server"};
    }
    /// As `send_call`, for an unreliable call of Sheaf's own. It is dropped in silence if that client cannot get it.
    virtual void offer_call(Object& /*object*/, const Rpc& /*rpc*/, const void* /*arguments*/,
                            const Connection& /*target*/) {}
    virtual void call_refused(const Object& object, const Rpc& rpc, std::string_view reason) = 0;
    /// The call's method has thrown an exception on this side.
    virtual void call_threw(const Object& /*object*/, const Rpc& /*rpc*/) {}
    /// On the authority: the ticks of the last update of the object that the viewer got by that moment, and of the
    /// next. Nothing if they are adjacent, or unknown.
    [[nodiscard]] virtual std::optional<std::pair<double, double>> updates_around(const Object& /*object*/,
                                                                                  const Connection& /*viewer*/,
                                                                                  double /*moment*/) const {
        return std::nullopt;
    }
    /// On the authority: the viewer's `DelaySchedule` for the object's actor, at that tick.
    [[nodiscard]] virtual double delay_by_distance(const Object& /*object*/, const Connection& /*viewer*/,
                                                   double /*tick*/) const {
        return 0;
    }
    /// On a client, at the start of each tick.
    virtual void view_advanced() {}
    /// On a client: gameplay is about to write a property of its copy.
    virtual void client_writing(const Object& /*object*/, std::size_t /*property*/) {}
    /// On a client that has made such a write: a property has been given the server's value.
    virtual void property_received(const Object& /*object*/, std::size_t /*property*/) {}
    /// On a client, just before the rollback.
    virtual void prediction_corrected(const CorrectionEvent& /*correction*/) {}
    virtual void stand_in_changed(const StandInEvent& /*event*/) {}

    virtual ConnectionStats stats(const Connection& /*connection*/) const { return {}; }

protected:
    ~NetDriver() = default;
};

/// Null detaches the driver. Attach it before the game starts.
SHEAF_CORE_API void set_net_driver(Engine& engine, NetDriver* driver);

/// On a client: the server has sent that property of the object, or a reference in it has resolved or lost its target.
SHEAF_CORE_API void note_received(const Object& object, std::size_t property);
SHEAF_CORE_API void note_target_changed(const Object& object);

/// Runs the `on_ready` callbacks whose conditions have come to hold. Call it when a tick or an update is complete.
SHEAF_CORE_API void run_ready_callbacks(const Engine& engine);

}  // namespace sheaf::detail
