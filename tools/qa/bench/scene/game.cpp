#include "scene/game.hpp"

#include <cmath>

namespace sheaf::bench {
namespace {

constexpr double centimetre = 1.0 / centimetres_per_metre;

std::int32_t to_centimetres(float metres) {
    return static_cast<std::int32_t>(std::lrint(metres * centimetres_per_metre));
}

float to_metres(std::int32_t centimetres) {
    return static_cast<float>(centimetres) / centimetres_per_metre;
}

}  // namespace

void Walker::describe(ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::location>("location")
        .range(Vec3(0), Vec3(field_metres, field_metres, height_metres))
        .precision(centimetre)
        .on_rep<&Self::on_moved>();
    type.property<&Self::yaw>("yaw");
    type.property<&Self::health>("health").range(0, 100);
    type.property<&Self::team>("team").range(0, 3);
    type.property<&Self::nickname>("nickname");
}

void LocalWalker::describe(ClassBuilder<Self>& type) {
    type.relevance(Relevance::within(sight_metres));
}

void WideWalker::describe(ClassBuilder<Self>& type) {
    type.property<&Self::location>("location")
        .range(Vec3(0), Vec3(wide_field_metres, wide_field_metres, height_metres))
        .precision(centimetre)
        .on_rep<&Self::on_moved>();
}

ActorState Walker::state() const {
    return {{to_centimetres(location->x), to_centimetres(location->y), to_centimetres(location->z)},
            yaw,
            health,
            team,
            nickname};
}

void Walker::set_state(const ActorState& state) {
    location = Vec3(to_metres(state.position[0]), to_metres(state.position[1]), to_metres(state.position[2]));
    yaw = state.yaw;
    health = state.health;
    team = state.team;
    nickname = state.name;
}

void Walker::make(const Move& move, const Script& script) {
    // By way of whole centimetres, so that no rounding error adds up.
    Vec3& place = location.edit();
    place.x = to_metres(script.after_step(to_centimetres(place.x), move.step_x));
    place.y = to_metres(script.after_step(to_centimetres(place.y), move.step_y));
    yaw = move.yaw;
    if (move.health) health = *move.health;
}

void Walker::on_moved() {
    const UpdateWatch& watch = *game_instance()->subsystem<UpdateWatch>();
    if (watch.on_update) watch.on_update();
}

SHEAF_MODULE(walkers, module) {
    module.add<Walker, LocalWalker, WideWalker, UpdateWatch>();
}

}  // namespace sheaf::bench
