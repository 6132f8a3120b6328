#include "game/mix.hpp"

#include <numeric>

namespace sim {
namespace {

/// In the order of `Action`.
constexpr std::array usual_weights{60, 2,  200, 140, 80, 40, 80, 160, 2,  6, 40,
                                   80, 60, 60,  50,  70, 80, 30, 70,  30, 6, 3};
static_assert(usual_weights.size() == static_cast<std::size_t>(Action::add_level));

}  // namespace

Mix Mix::draw(Dice& dice) {
    Mix mix;
    for (std::size_t i = 0; i < usual_weights.size(); ++i)
        mix.weights[i] = usual_weights[i] * dice.among({0, 0, 1, 1, 1, 4});
    mix.weight(Action::spawn) += 10;
    mix.actions_per_tick = dice.among({2, 6, 10, 10, 20});
    mix.most_actors = dice.among<std::size_t>({2, 4, 6, 10});
    mix.largest_value = dice.among<std::size_t>({1500, 4000, 4000, 12'000, 60'000});
    mix.hidden_percent = dice.among({0, 30, 80});
    mix.client_call_percent = dice.among({0, 10, 40});
    mix.request_percent = dice.among({0, 0, 10, 40});
    mix.has_named_groups = dice.one_in(2);
    mix.moves_to_subsystems = dice.one_in(4);
    if (mix.weight(Action::move_part) > 0) mix.weight(Action::add_part) += 40;
    // Some games tie nothing, so that their channels stay on the shared baselines.
    if (dice.one_in(4)) mix.request_percent = mix.weight(Action::send_together) = mix.weight(Action::move_part) = 0;
    mix.has_pulse = mix.weight(Action::write_large) > 0 || dice.one_in(3);
    mix.game_mode = dice.among({"", "", "", "", "Stroll", "Stroll", "Race"});
    mix.reaction_percent = dice.among({0, 0, 0, 2, 10, 30});
    mix.tries_forbidden = dice.one_in(6);
    if (dice.one_in(60)) {
        mix.is_tour = true;
        mix.crowd_percent = 30;
        mix.most_actors = 1;
        mix.actions_per_tick = 1;
        mix.weight(Action::spawn_burst) = mix.weight(Action::flood) = mix.weight(Action::travel) = 0;
        return mix;
    }
    if (!dice.one_in(5)) return mix;

    mix.crowd = dice.one_in(25) ? 300 : 8 + dice.below(50);
    mix.crowd_class = dice.among({0, 0, 0, 1, 2});
    mix.crowd_percent = dice.among({100, 100, 100, 50, 10});
    mix.crowd_has_radius = dice.one_in(4);
    // Some crowds are left wholly alone, so that every client's baselines stay alike.
    mix.actions_per_tick = dice.among({0, 1, 3});
    return mix;
}

void Mix::draw_lifetimes(Dice dice) {
    if (is_tour || dice.one_in(2)) return;
    has_added_levels = !dice.one_in(3);
    has_survivors = dice.one_in(3);
    if (crowd < 100 && dice.one_in(3)) save_odds = dice.among({3, 10, 30});
    if (has_added_levels) {
        weight(Action::add_level) = dice.among({10, 20, 60});
        weight(Action::remove_level) = dice.among({0, 5, 20});
        weight(Action::move_actor) = dice.among({0, 30, 30, 120});
        weight(Action::change_group) += dice.among({0, 30});
    }
    if (!has_survivors) return;
    weight(Action::travel) += 4;
    if (game_mode == "Stroll") game_mode = dice.among({"Stroll", "Hike", "Trek"});
}

void Mix::draw_motion(Dice dice) {
    if (is_tour || !dice.one_in(4)) return;
    has_motion = true;
    weight(Action::change_motion) = dice.among({30, 100, 300});
    weight(Action::move) += 80;
    if (game_mode.empty() && dice.one_in(2)) game_mode = "Race";
}

Action Mix::any_action(Dice& dice) const {
    int roll = dice.between(0, std::accumulate(weights.begin(), weights.end(), 0) - 1);
    std::size_t index = 0;
    while ((roll -= weights[index]) >= 0) ++index;
    return static_cast<Action>(index);
}

}  // namespace sim
