#include "scene/game.hpp"

#include "scene/units.hpp"

namespace sheaf::bench {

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
    return {to_position(location), yaw, health, team, nickname};
}

void Walker::set_state(const ActorState& state) {
    location = to_location(state.position);
    yaw = state.yaw;
    health = state.health;
    team = state.team;
    nickname = state.name;
}

void Walker::make(const Move& move, const Script& script) {
    take_step(location.edit(), move, script);
    yaw = move.yaw;
    if (move.health) health = *move.health;
}

void Walker::on_moved() {
    UpdateWatch::note(*this);
}

void UpdateWatch::note(const Object& updated) {
    const UpdateWatch& watch = *updated.game_instance()->subsystem<UpdateWatch>();
    if (watch.on_update) watch.on_update();
}

SHEAF_MODULE(walkers, module) {
    module.add<Walker, LocalWalker, WideWalker, UpdateWatch>();
}

}  // namespace sheaf::bench
