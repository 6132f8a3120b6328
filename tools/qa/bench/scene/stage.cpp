#include "scene/stage.hpp"

#include "scene/game.hpp"

namespace sheaf::bench {
namespace {

Walker& spawn_walker(const Scene& scene, World& world, const ActorState& state) {
    const auto initialise = [&](Walker& walker) { walker.set_state(state); };
    if (!scene.has_avatars) return world.spawn<Walker>(initialise);
    if (scene.side_metres == field_metres) return world.spawn<LocalWalker>(initialise);
    return world.spawn<WideWalker>(initialise);
}

}  // namespace

std::string player_name_of(std::uint32_t client) {
    return std::to_string(client);
}

Stage::Stage(const Scene& scene, Server& server) : script_(scene) {
    walkers_.reserve(scene.actors);
    for (std::uint32_t actor = 0; actor < scene.actors; ++actor) {
        walkers_.push_back(&spawn_walker(scene, server.world(), script_.initial_state(actor)));
    }
    if (!scene.has_avatars) return;
    logins_ = server.game().logged_in.subscribe([this, scene](Connection& player) {
        const auto client = static_cast<std::uint32_t>(std::stoul(player.player_name()));
        player.set_view_target(walkers_.at(scene.avatar_of(client)));
    });
}

void Stage::move() {
    for (const Move& move : script_.next_moves()) walkers_[move.actor]->make(move, script_);
    ++ticks_moved_;
}

}  // namespace sheaf::bench
