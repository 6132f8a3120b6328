#include "player/arena_controller.hpp"

#include "ground.hpp"
#include "player/arena_pawn.hpp"
#include "player/bot.hpp"

namespace arena {

void ArenaController::describe(sheaf::ClassBuilder<Self>& type) {
    type.server_rpc<&Self::open_door>("open_door").reliable();
}

void ArenaController::on_player_received() {
    const sheaf::LocalPlayer* player = local_player();
    if (player != nullptr && player->is_bot()) add_component<Bot>();
}

void ArenaController::open_door(const sheaf::Ref<Door>& door) {
    // Not a validator's job: an honest client can be wrong about this, since it sees the past.
    if (door && pawn() != nullptr && distance_between(*pawn(), *door) <= Door::reach) door->open();
}

}  // namespace arena
