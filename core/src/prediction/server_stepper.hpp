#pragma once

#include "prediction/input_queue.hpp"
#include "prediction/spawn_keys.hpp"
#include "prediction/steps.hpp"

#include <sheaf/core/world/connection.hpp>

#include <map>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// The authority's side of prediction. It steps the world with one input from each client, and sees to it that each
/// gets all that it predicts as of one tick.
class ServerStepper {
public:
    ServerStepper(const ServerClock& clock, const Steps& steps) : clock_(clock), steps_(steps) {}

    /// Steps the objects that this side is the authority of.
    void step(Seconds delta, bool with_world_steps);
    void end_tick();

    /// Call it before the actor is given input. A new owning connection starts from none.
    void follow_owner(InputState& input);
    void receive(InputState& input, std::uint8_t epoch, const StampedInput& stamped);
    /// The actor is about to be freed.
    void forget(const InputState& input);

    void set_predicted(Actor& actor, const Connection& connection, bool is_predicted);
    [[nodiscard]] bool is_predicted_by(const Actor& actor, const Connection& connection) const;
    void for_each_predicted(FunctionRef<void(Actor&, Connection&)> visit) const;
    /// See `Step::spawn_predicted`.
    Actor& spawn(const Class& type, Actor& owner, FunctionRef<void(Actor&)> initialise);

    /// How many ticks the player's view lagged at their last input. Nothing if they have sent none.
    [[nodiscard]] std::optional<double> view_lag_of(const Connection& viewer) const;

private:
    /// One `Actor::predict_for`. In split screen, several of a client's players may name the same actor.
    struct Named {
        Ref<Actor> actor;
        Ref<Connection> player;

        bool operator==(const Named&) const = default;
    };
    /// A remote client that has controlled an actor, or is to predict one. All its players step together.
    struct Player {
        Ref<Connection> connection;  ///< The primary one.
        InputQueue queue;
        std::optional<double> view_lag;
        std::vector<InputState*> controlled;  ///< It is filled anew for each use.
        std::vector<Named> named;
        std::vector<Ref<Actor>> predicted;  ///< Each actor of `named` once, as of the end of the last tick.

        // Of the running tick.
        std::optional<InputFrame> frame;
        SpawnKeys spawn_keys;
        std::vector<Ref<Actor>> spawned;
    };

    Player& player_of(const Connection& connection);
    [[nodiscard]] const Player* find_player(const Connection& connection) const;
    /// Fills `Player::controlled`. The other actors go to `uncontrolled_`.
    void list_controlled();
    void take_frame(Player& player);
    void round_bodies() const;
    static void tie_predicted(Player& player);

    const ServerClock& clock_;
    const Steps& steps_;
    std::map<std::uint32_t, Player> players_;  ///< By the id of the primary connection.

    // Of the running tick.
    std::vector<InputState*> uncontrolled_;
    std::vector<SmoothedState*> bodies_;
    std::vector<AnyInput> local_inputs_;
    std::vector<const Actor*> shared_;  ///< All of `Player::predicted`, sorted.
};

}  // namespace sheaf::detail
