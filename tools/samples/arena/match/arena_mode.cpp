#include "match/arena_mode.hpp"

#include "lifetimes/tournament_subsystem.hpp"
#include "match/score_subsystem.hpp"
#include "match/scoreboard.hpp"
#include "player/arena_controller.hpp"
#include "props/spawn_point.hpp"

#include <algorithm>

namespace arena {
namespace {

constexpr int points_for_hit = 1;
constexpr int points_for_knockout = 5;
constexpr sheaf::Seconds respawn_delay = 1s;

}  // namespace

ArenaMode::ArenaMode() {
    controller_class.set<ArenaController>();
    player_state_class.set<ArenaPlayerState>();
    pawn_class.set<ArenaPawn>();
}

void ArenaMode::on_begin_play() {
    if (sheaf::GameState* state = game_state()) state->add_component<MatchManager>();

    // A reload drops subscriptions and timers. It runs this again, and then the pawns begin play again.
    world()->actor_began_play.subscribe(*this, [this](sheaf::Actor& actor) {
        if (auto* pawn = sheaf::cast<ArenaPawn>(&actor))
            pawn->hit.subscribe(*this, [this, pawn](ArenaPlayerState* shooter) { on_hit(*pawn, shooter); });
    });
    for (sheaf::PlayerController* controller : controllers()) {
        if (controller->pawn() == nullptr) respawn_soon(*controller);
    }
}

void ArenaMode::on_login(sheaf::PlayerController& controller) {
    // A level's file can choose other classes, so none of these casts is certain.
    if (auto* player = controller.player_state<ArenaPlayerState>()) player->team = smallest_team();
    restart_player(controller);
}

std::string_view ArenaMode::smallest_team() const {
    const std::vector<ArenaPlayerState*> players = world()->actors<ArenaPlayerState>();
    return std::ranges::min(team_names, {}, [&](std::string_view team) {
        return std::ranges::count_if(players, [&](const ArenaPlayerState* player) { return player->team == team; });
    });
}

void ArenaMode::prepare_pawn(sheaf::Pawn& pawn, sheaf::PlayerController& controller) {
    const auto* player = controller.player_state<ArenaPlayerState>();
    if (player == nullptr) return;

    const std::vector<SpawnPoint*> points = SpawnPoint::of_team(*world(), *player->team);
    if (!points.empty()) pawn.location = points[spawns_by_team_[player->team]++ % points.size()]->location;
}

void ArenaMode::on_hit(ArenaPawn& victim, ArenaPlayerState* shooter) {
    const bool knocked_out = victim.health == 0;
    if (shooter != nullptr && !shooter->is_destroying())
        award(*shooter, knocked_out ? points_for_knockout : points_for_hit);
    if (!knocked_out) return;

    if (sheaf::PlayerController* controller = victim.controller()) respawn_soon(*controller);
    victim.destroy();
}

void ArenaMode::respawn_soon(sheaf::PlayerController& controller) {
    // The timer is the controller's, so it does not fire if the player leaves meanwhile.
    controller.set_timer(respawn_delay, [this, &controller] { restart_player(controller); });
}

void ArenaMode::award(ArenaPlayerState& player, int points) {
    if (const MatchManager* match = MatchManager::of(*world()))
        points = match->subsystem<ScoreSubsystem>()->add(points);
    if (const auto* board = world()->find_actor<Scoreboard>()) board->score_of(*player.team)->points += points;
    find_subsystem<TournamentSubsystem>()->points.edit(player.player_name) += points;
    player.score += points;
}

}  // namespace arena
