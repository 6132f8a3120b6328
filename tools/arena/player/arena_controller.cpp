#include "player/arena_controller.hpp"

#include "ground.hpp"
#include "player/arena_pawn.hpp"
#include "player/bot.hpp"

#include <algorithm>

namespace arena {

void ArenaController::describe(sheaf::ClassBuilder<Self>& type) {
    type.server_rpc<&Self::steer>("steer").validate<&Self::is_honest_input>();
    type.server_rpc<&Self::open_door>("open_door").reliable();
}

void ArenaController::on_player_received() {
    const bool has_bot = std::ranges::any_of(game_instance()->local_players(), &sheaf::LocalPlayer::is_bot);
    if (is_locally_owned() && has_bot) add_component<Bot>();
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): a validator is a member function
bool ArenaController::is_honest_input(sheaf::Vec2 direction, float yaw, bool /*firing*/) const {
    constexpr float rounding = 1e-3F;
    // Put this way round, NaN fails too.
    return glm::length(direction) <= 1 + rounding && std::abs(yaw) <= 360;
}

void ArenaController::steer(sheaf::Vec2 direction, float yaw, bool firing) {
    if (auto* body = pawn<ArenaPawn>()) body->steer(direction, yaw, firing);
}

void ArenaController::open_door(const sheaf::Ref<Door>& door) {
    // Not a validator's job: an honest client can be wrong about this, since it sees the past.
    if (door && pawn() != nullptr && distance_between(*pawn(), *door) <= Door::reach) door->open();
}

}  // namespace arena
