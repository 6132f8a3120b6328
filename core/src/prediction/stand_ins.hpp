#pragma once

#include "prediction/spawn_keys.hpp"

#include <sheaf/core/detail/prediction_events.hpp>
#include <sheaf/core/world/actor.hpp>

#include <vector>

namespace sheaf::detail {

/// The actors that a client has spawned ahead of the server, until it is told whether the server spawned them too.
///
/// The server ties each such actor to the ack of its input. So one that has not been adopted when that ack arrives was
/// never made there.
class StandIns {
public:
    void start_input(std::uint32_t number) { keys_.start_input(number); }
    /// In a replay this gives the actor of the first run again, if there is one.
    Actor& spawn(const Class& type, Actor& owner, FunctionRef<void(Actor&)> initialise);

    /// From `begin_replay` until its spawn is replayed, its level does not list a stand-in. `end_replay` removes those
    /// that are still unlisted.
    void begin_replay();
    void end_replay();

    /// See `adopt_predicted_spawn`.
    Actor* adopt(const Class& type, const Object& level, std::uint32_t key);
    /// Removes those of that input and all earlier ones.
    void remove_through(std::uint32_t number, StandInEvent::Kind cause);

    [[nodiscard]] bool empty() const { return all_.empty(); }
    void list(std::vector<const Actor*>& out) const;

private:
    struct StandIn {
        Ref<Actor> actor;
        std::uint32_t number = 0;
        std::uint32_t key = 0;
    };

    std::vector<StandIn>::iterator find(const Class& type, std::uint32_t key);
    void remove_if(StandInEvent::Kind cause, FunctionRef<bool(const StandIn&)> is_wrong);

    SpawnKeys keys_;
    std::vector<StandIn> all_;
};

}  // namespace sheaf::detail
