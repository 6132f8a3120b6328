#include "props/projectile.hpp"

#include "ground.hpp"
#include "match/weather.hpp"

#include <algorithm>

namespace arena {
namespace {

constexpr float flight_speed = 30;

float distance_to_segment(sheaf::Vec3 point, sheaf::Vec3 from, sheaf::Vec3 to) {
    const sheaf::Vec3 along = to - from;
    const float share = std::clamp(glm::dot(point - from, along) / glm::dot(along, along), 0.0F, 1.0F);
    return glm::distance(point, from + along * share);
}

}  // namespace

void Projectile::describe(sheaf::ClassBuilder<Self>& type) {
    type.replicated().relevance(sheaf::Relevance::within(sight)).tick_interval(0s);
    // A reload carries only the members that are listed.
    type.field<&Self::age_>("age").field<&Self::team_>("team");
    type.field<&Self::shooter_>("shooter").field<&Self::viewer_>("viewer");
}

sheaf::Vec3 Projectile::flight_from(const ArenaPawn& pawn) {
    const auto* weather = pawn.world()->find_actor<Weather>();
    const auto* wind = weather != nullptr ? weather->subsystem<WindSubsystem>() : nullptr;
    return {direction_of(pawn.rotation->yaw) * flight_speed + (wind != nullptr ? *wind->velocity : sheaf::Vec2(0)), 0};
}

void Projectile::launch_from(const ArenaPawn& pawn) {
    location = pawn.location;
    velocity = flight_from(pawn);
    viewer_ = pawn.owning_connection();
    shooter_ = pawn.player_state<ArenaPlayerState>();
    if (shooter_) team_ = *shooter_->team;
}

sheaf::Vec3 Projectile::position() const {
    return location + velocity * static_cast<float>(age_);
}

void Projectile::on_tick(sheaf::Seconds delta) {
    const sheaf::Vec3 before = position();
    age_ += delta.count();
    if (!has_authority()) return;

    ArenaPawn* victim = find_victim(before, position());
    if (victim != nullptr) victim->take_damage(damage, shooter_.get());
    if (victim != nullptr || age_ >= flight_time.count()) destroy();
}

ArenaPawn* Projectile::find_victim(sheaf::Vec3 from, sheaf::Vec3 to) const {
    for (ArenaPawn* pawn : world()->actors<ArenaPawn>()) {
        if (!pawn->is_enemy_of(team_)) continue;
        const sheaf::Vec3 seen_at = viewer_ ? pawn->location.as_seen_by(*viewer_) : *pawn->location;
        if (distance_to_segment(seen_at, from, to) < hit_radius) return pawn;
    }
    return nullptr;
}

}  // namespace arena
