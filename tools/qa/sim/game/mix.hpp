#pragma once

#include "game/dice.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace sim {

/// What the server's game can do in its turn.
enum class Action : std::uint8_t {
    spawn,
    spawn_burst,
    write,
    edit_container,
    refer,
    write_large,
    add_part,
    call,
    flood,
    travel,
    send_together,
    // These may change who sees what.
    move,
    change_visibility,
    change_owner,
    change_group,
    change_relevance,
    move_part,
    possess,
    remove_part,
    destroy,
    switch_feature,
    kick,
    // Only a game with added levels takes these.
    add_level,
    remove_level,
    move_actor,
    // Only a game with `has_motion` takes this.
    change_motion,
    count
};

/// How often one seed's game takes each action. Each seed omits some actions and exaggerates others (swarm testing),
/// which reaches states that a uniform mix rarely does.
struct Mix {
    std::array<int, static_cast<std::size_t>(Action::count)> weights{};
    int actions_per_tick = 0;
    std::size_t most_actors = 0;
    /// Drones of one class that all change together.
    std::size_t crowd = 0;
    int crowd_class = 0;
    int crowd_percent = 0;  ///< The share of them that change on each tick.
    bool crowd_has_radius = false;
    std::size_t largest_value = 0;
    /// How likely a new actor is to start hidden from some.
    int hidden_percent = 0;
    /// How likely each client is to call the server on a tick.
    int client_call_percent = 0;
    /// How likely each client is to make a request on a tick.
    int request_percent = 0;
    /// Whether actors have parties and guilds, and relevance rules combine.
    bool has_named_groups = false;
    /// Whether subobjects also move to and from world and game-instance subsystems.
    bool moves_to_subsystems = false;
    bool has_pulse = false;
    /// The class that each level places, or empty.
    std::string game_mode{};
    /// How likely the game is to act from inside a callback, on either side.
    int reaction_percent = 0;
    /// Whether callbacks also attempt the operations that must throw inside a callback.
    bool tries_forbidden = false;
    /// A tour hides a placed crowd and travels, over and over, with clients that can hold only a few worlds' objects.
    bool is_tour = false;

    bool has_added_levels = false;
    /// Whether some actors survive travel.
    bool has_survivors = false;
    /// The server saves on one tick in this many. With 0 it has no store.
    int save_odds = 0;
    /// Whether it has extrapolation, attachment, rates by distance and events at the view time. A `Race` then also has
    /// shared prediction and predicted spawns.
    bool has_motion = false;

    static Mix draw(Dice& dice);
    /// Adds levels, survivors and saves to some mixes. They have dice of their own, so that they leave the rest of the
    /// game as it is.
    void draw_lifetimes(Dice dice);
    /// The same for `has_motion`.
    void draw_motion(Dice dice);
    int& weight(Action action) { return weights.at(static_cast<std::size_t>(action)); }
    Action any_action(Dice& dice) const;
};

}  // namespace sim
