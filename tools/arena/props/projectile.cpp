#include "props/projectile.hpp"

#include "ground.hpp"
#include "match/weather.hpp"

#include <algorithm>

namespace arena {
namespace {

constexpr float flight_speed = 30;
constexpr float hit_radius = 1;
constexpr sheaf::Seconds flight_time = 0.6s;

float distance_to_segment(sheaf::Vec3 point, sheaf::Vec3 from, sheaf::Vec3 to) {
    const sheaf::Vec3 along = to - from;
    const float share = std::clamp(glm::dot(point - from, along) / glm::dot(along, along), 0.0F, 1.0F);
    return glm::distance(point, from + along * share);
}

}  // namespace

void Projectile::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().relevance(sheaf::Relevance::within(sight)).tick_interval(0s);
}

void Projectile::launch_from(const ArenaPawn& pawn) {
    sheaf::Vec2 flight = direction_of(pawn.rotation->yaw) * flight_speed;
    if (const auto* weather = world()->find_actor<Weather>()) flight += *weather->subsystem<WindSubsystem>()->velocity;
    location = pawn.location;
    velocity = sheaf::Vec3(flight, 0);
    shooter_ = pawn.player_state<ArenaPlayerState>();
    if (shooter_) team_ = *shooter_->team;
}

sheaf::Vec3 Projectile::position() const {
    return location + velocity * static_cast<float>(age_.count());
}

void Projectile::on_tick(sheaf::Seconds delta) {
    const sheaf::Vec3 before = position();
    age_ += delta;
    if (!has_authority()) return;

    ArenaPawn* victim = find_victim(before, position());
    if (victim != nullptr) victim->take_damage(damage, shooter_.get());
    if (victim != nullptr || age_ >= flight_time) destroy();
}

ArenaPawn* Projectile::find_victim(sheaf::Vec3 from, sheaf::Vec3 to) const {
    for (ArenaPawn* pawn : world()->actors<ArenaPawn>()) {
        if (pawn->is_enemy_of(team_) && distance_to_segment(pawn->location, from, to) < hit_radius) return pawn;
    }
    return nullptr;
}

}  // namespace arena
