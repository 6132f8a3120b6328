#include "scene/model.hpp"

#include <cmath>

namespace sheaf::bench {

Model::Model(const Scene& scene) : scene_(scene), script_(scene), event_script_(scene) {
    actors_.reserve(scene.actors);
    for (std::uint32_t actor = 0; actor < scene.actors; ++actor) {
        actors_.push_back(script_.initial_state(actor));
        if (scene.has_managers) loadouts_.push_back(EventScript::initial_loadout(actor));
    }
}

Model::Tick Model::step() {
    const Tick tick{script_.next_moves(), event_script_.next_events()};
    for (const Move& move : tick.moves) {
        ActorState& actor = actors_[move.actor];
        actor.position[0] = script_.after_step(actor.position[0], move.step_x);
        actor.position[1] = script_.after_step(actor.position[1], move.step_y);
        actor.yaw = move.yaw;
        actor.health = move.health.value_or(actor.health);
    }
    for (const auto& [actor, slot, value] : tick.events.changes) loadouts_[actor][slot] = value;
    for (const auto& [serial, shooter, velocity] : tick.events.shots) {
        if (projectiles_.size() == event_script_.most_projectiles()) projectiles_.pop_front();
        projectiles_.push_back({serial, actors_[shooter].position, {velocity[0], velocity[1], 0}});
    }
    return tick;
}

double Model::distance(std::uint32_t client, const Position& position) const {
    if (!scene_.has_avatars) return 0;
    const Position& from = actors_[scene_.avatar_of(client)].position;
    double squared = 0;
    for (std::size_t axis = 0; axis < from.size(); ++axis) {
        const double offset = position[axis] - from[axis];
        squared += offset * offset;
    }
    return std::sqrt(squared) / centimetres_per_metre;
}

std::uint32_t Model::movers_in_sight(std::uint32_t client) const {
    std::uint32_t count = 0;
    for (std::uint32_t rank = 0; rank < scene_.changes; ++rank) {
        if (distance(client, scene_.regular_mover(rank)) <= sight_metres) ++count;
    }
    return count;
}

}  // namespace sheaf::bench
