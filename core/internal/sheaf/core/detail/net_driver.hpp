#pragma once

#include <sheaf/core/detail/rpc.hpp>
#include <sheaf/core/world/connection.hpp>

#include <string_view>

namespace sheaf::detail {

/// How `core` tells the network what gameplay did, without knowing the network.
class NetDriver {
public:
    /// An object starts to replicate; on a client, one that comes with its level or its outer. Its outer already
    /// replicates, unless it heads a channel. A placed object's dirty bits say what the level has set.
    virtual void object_registered(Object& /*object*/) {}
    /// The first write since the object's dirty bits were last cleared.
    virtual void object_changed(Object& /*object*/) {}
    virtual void visibility_changed(Object& /*subobject*/) {}
    /// An object with a record is destroyed on its own, and not with its outer. This marks its place among the ends and
    /// begins of its siblings: just before end of play for an actor or a component, else at `destroy`.
    virtual void object_ending(Object& /*object*/) {}
    /// An object with a record is about to end its life.
    virtual void object_stopping(Object& /*object*/, EndPlayReason /*reason*/) {}
    /// An object with a record or a GUID is freed or no longer replicates. It is still whole; its inners came first.
    virtual void object_released(Object& object) = 0;

    /// The actor's owning connection, group or relevance rule may have changed.
    virtual void interest_changed(Actor& /*actor*/) {}
    virtual void groups_changed(Connection& /*connection*/) {}

    /// `target` is null for a multicast and for a server RPC.
    virtual CallResult send_call(Object& object, const Rpc& rpc, const void* arguments, Connection* target) = 0;
    virtual void call_refused(const Object& object, const Rpc& rpc, std::string_view reason) = 0;
    virtual ConnectionStats stats(const Connection& /*connection*/) const { return {}; }

protected:
    ~NetDriver() = default;
};

/// Null detaches the driver. Attach it before the game starts.
void set_net_driver(Engine& engine, NetDriver* driver);

}  // namespace sheaf::detail
