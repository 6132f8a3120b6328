#include "player/bot.hpp"

#include "ground.hpp"
#include "match/round_subsystem.hpp"
#include "props/pickup.hpp"

#include <algorithm>

namespace arena {
namespace {

constexpr int foraging_seconds = 6;
constexpr float firing_range = 15;
constexpr float duelling_range = 8;
constexpr float worst_aim_degrees = 8;
constexpr sheaf::Seconds knock_interval = 0.5s;

/// Full speed along `offset`, slowing over the last metres.
sheaf::Vec2 approach(sheaf::Vec2 offset) {
    constexpr float braking_distance = 3;
    return offset / std::max(glm::length(offset), braking_distance);
}

sheaf::Vec2 offset_to(sheaf::Vec3 spot, const ArenaPawn& pawn) {
    return {spot - pawn.location.predicted()};
}

void walk_to(sheaf::Vec3 spot, ArenaPawn& pawn) {
    const sheaf::Vec2 offset = offset_to(spot, pawn);
    pawn.set_input(Steering{approach(offset), yaw_of(offset)});
}

}  // namespace

void Bot::on_player_tick(sheaf::Seconds /*delta*/) {
    auto* pawn = controller()->pawn<ArenaPawn>();
    const auto* player = controller()->player_state<ArenaPlayerState>();
    // Each is an actor of its own, so either may arrive after the controller.
    if (pawn == nullptr || player == nullptr) return;

    if (!dice_) {
        dice_.emplace(engine(), player->player_id);
        home_ = pawn->location;
    }
    if (is_time_to_fight())
        fight(*pawn, player->team);
    else
        forage(*pawn);
}

bool Bot::is_time_to_fight() const {
    const MatchManager* match = MatchManager::of(*world());
    const auto* round = match != nullptr ? match->subsystem<RoundSubsystem>() : nullptr;
    return round == nullptr || round->number == 0 || round->seconds_left > foraging_seconds;
}

void Bot::fight(ArenaPawn& pawn, const std::string& team) {
    const auto is_enemy = [&](const ArenaPawn& other) { return other.is_enemy_of(team); };
    const auto* enemy = find_nearest<ArenaPawn>(*world(), pawn.location, is_enemy);
    if (enemy == nullptr) return walk_to(sheaf::Vec3(0), pawn);

    const sheaf::Vec2 offset = offset_to(enemy->location.smoothed(), pawn);
    const float distance = glm::length(offset);
    const sheaf::Vec2 direction = distance > duelling_range ? approach(offset) : sheaf::Vec2(0);
    const float aim = yaw_of(offset) + dice_->within(worst_aim_degrees);
    pawn.set_input(Steering{direction, aim, distance < firing_range});
}

void Bot::forage(ArenaPawn& pawn) {
    const auto* pickup = find_nearest<Pickup>(*world(), home_, [](const Pickup& each) { return each.available.get(); });
    if (pickup == nullptr) return pawn.set_input(Steering{});
    if (!pickup->is_locked()) return walk_to(pickup->location, pawn);

    walk_to(pickup->door->location, pawn);
    if (distance_between(pawn, *pickup->door) < Door::reach && world()->time() >= next_knock_) {
        next_knock_ = world()->time() + knock_interval;
        controller()->call<&ArenaController::open_door>(pickup->door);
    }
}

}  // namespace arena
