#pragma once

#include "game/stage.hpp"

#include <functional>
#include <vector>

namespace sim {

/// Plays the server's game at random: once on each tick, and from inside gameplay callbacks.
class Director {
public:
    /// Actions that the game cannot take by itself. The simulation supplies them.
    struct Powers {
        std::function<void(sheaf::Connection&)> kick;
        std::function<void()> tick_server;
    };

    /// The game's witness must have a listener.
    Director(sheaf::GameInstance& game, std::uint64_t seed, const Mix& mix, Tally& tally, Powers powers);
    Director(const Director&) = delete;
    Director& operator=(const Director&) = delete;
    ~Director();

    /// While the director is not playing, it only sets up the players who join.
    bool is_playing = false;
    /// Whether it may call a player at their login, which also changes values.
    bool greets_players = true;
    /// Whether one of its actions is running.
    bool is_acting() const { return depth_ > 0; }

private:
    void take_turn();
    void populate();
    void stir_crowd();
    void lead_tour();
    void welcome(sheaf::Connection& player);
    void greet(Piece& piece);
    /// `piece` is null for a signal of the game instance.
    void react(Piece* piece, Hook hook);
    void serve(Piece& target, std::vector<Id>& changed);
    void act(Action action);
    void travel();

    Stage stage_;
    Powers powers_;
    sheaf::Ref<sheaf::World> populated_;
    sheaf::Ref<Pulse> pulse_;
    std::vector<sheaf::Ref<sheaf::Actor>> crowd_;
    std::vector<sheaf::ScopedSubscription> subscriptions_;
    sheaf::Subscription turns_;
    int turns_in_world_ = 0;
    int depth_ = 0;
    int reactions_left_ = 0;
};

}  // namespace sim
