#include "scene/stage.hpp"

#include "scene/soldiers.hpp"
#include "scene/units.hpp"

namespace sheaf::bench {

std::string player_name_of(std::uint32_t client) {
    return std::to_string(client);
}

std::vector<ModuleDefinition> modules_of(const Scene& scene) {
    if (scene.has_managers) return {walkers_module(), soldiers_module()};
    return {walkers_module()};
}

Stage::Stage(const Scene& scene, Server& server)
    : scene_(scene),
      world_(server.world()),
      script_(scene),
      event_script_(scene),
      projectiles_(event_script_.most_projectiles()) {
    walkers_.reserve(scene.actors);
    for (std::uint32_t actor = 0; actor < scene.actors; ++actor) {
        walkers_.push_back(&spawn_walker(actor));
        if (scene.has_managers) soldier(actor).set_loadout(EventScript::initial_loadout(actor));
    }
    if (!scene.has_avatars) return;
    logins_ = server.game().logged_in.subscribe([this](Connection& player) {
        Walker* avatar = walkers_.at(scene_.avatar_of(static_cast<std::uint32_t>(std::stoul(player.player_name()))));
        player.set_view_target(avatar);
        if (scene_.has_managers) avatar->set_owning_connection(&player);
    });
}

Walker& Stage::spawn_walker(std::uint32_t actor) const {
    const auto initialise = [&](Walker& walker) { walker.set_state(script_.initial_state(actor)); };
    if (scene_.has_managers) {
        return scene_.is_avatar(actor) ? world_.spawn<Avatar>(initialise) : world_.spawn<Soldier>(initialise);
    }
    if (!scene_.has_avatars) return world_.spawn<Walker>(initialise);
    if (scene_.side_metres == field_metres) return world_.spawn<LocalWalker>(initialise);
    return world_.spawn<WideWalker>(initialise);
}

Soldier& Stage::soldier(std::uint32_t actor) const {
    return static_cast<Soldier&>(*walkers_[actor]);
}

void Stage::move() {
    for (const Move& move : script_.next_moves()) walkers_[move.actor]->make(move, script_);
    const Events& events = event_script_.next_events();
    for (const auto& [actor, slot, value] : events.changes) soldier(actor).set_slot(slot, value);
    for (const Shot& shot : events.shots) fire(shot);
    for (const auto& [actor, is_reliable, argument] : events.multicasts) {
        if (is_reliable) {
            soldier(actor).call<&Soldier::announce>(argument);
        } else {
            soldier(actor).call<&Soldier::play_effect>(argument);
        }
    }
    ++ticks_moved_;
}

void Stage::fire(const Shot& shot) {
    Projectile*& place = projectiles_[shot.serial % projectiles_.size()];
    if (place != nullptr) place->destroy();
    place = &world_.spawn<Projectile>([&](Projectile& projectile) {
        projectile.serial = shot.serial;
        projectile.location = soldier(shot.shooter).location;
        projectile.velocity = to_location({shot.velocity[0], shot.velocity[1], 0});
    });
}

std::uint64_t Stage::inputs_taken() const {
    std::uint64_t count = 0;
    for (std::uint32_t client = 0; scene_.has_managers && client < scene_.clients; ++client) {
        count += static_cast<const Avatar*>(walkers_[scene_.avatar_of(client)])->inputs_taken();
    }
    return count;
}

}  // namespace sheaf::bench
