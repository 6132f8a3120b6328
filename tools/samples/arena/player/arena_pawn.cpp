#include "player/arena_pawn.hpp"

#include "ground.hpp"
#include "lifetimes/level_stats_subsystem.hpp"
#include "props/projectile.hpp"

#include <sheaf/serialize.hpp>

#include <glm/common.hpp>

#include <algorithm>

namespace arena {
namespace {

constexpr float run_speed = 10;
constexpr float reload_seconds = 0.4F;
constexpr int medkit_health = 50;

}  // namespace

void ArenaPawn::describe(sheaf::ClassBuilder<Self>& type) {
    type.relevance(sheaf::Relevance::within(sight));
    type.property<&Self::location>("location").range(-ground_reach, ground_reach).interpolated().predicted();
    type.property<&Self::rotation>("rotation").interpolated().predicted();
    type.property<&Self::health>("health").range(0, full_health);
    type.property<&Self::inventory>("inventory").owner_only().on_added<&Self::on_collected>();
    type.property<&Self::reloading_>("reloading").range(0, reload_seconds).precision(0.001).owner_only().predicted();
    type.input<&Self::steer>("steer").validate<&Self::is_honest>();
    type.invariant<&Self::is_on_the_ground>("on the ground");
}

bool ArenaPawn::is_on_the_ground() const {
    return std::abs(location->x) <= ground_reach && std::abs(location->y) <= ground_reach;
}

bool ArenaPawn::is_enemy_of(const std::string& team) const {
    const auto* player = player_state<ArenaPlayerState>();
    return player != nullptr && player->team != team;
}

bool ArenaPawn::is_honest(const Steering& steering) const {
    constexpr float rounding = 1e-3F;
    // Put this way round, NaN fails too.
    return glm::length(steering.direction) <= 1 + rounding && std::abs(steering.yaw.value_or(0)) <= 360;
}

void ArenaPawn::steer(const Steering& steering, const sheaf::Step& step) {
    const auto seconds = static_cast<float>(step.delta.count());
    location =
        glm::clamp(location + sheaf::Vec3(steering.direction * run_speed * seconds, 0), -ground_reach, ground_reach);
    if (steering.yaw) rotation.edit().yaw = *steering.yaw;

    reloading_ = std::max(0.0F, reloading_ - seconds);
    if (!steering.firing || reloading_ > 0) return;
    reloading_ = reload_seconds;
    if (step.is_new) fire();
}

void ArenaPawn::fire() {
    fired.emit();
    if (!has_authority()) return;
    world()->spawn<Projectile>(this, [this](Projectile& projectile) { projectile.launch_from(*this); });
    ++find_subsystem<LevelStatsSubsystem>()->shots_fired;
}

void ArenaPawn::take_damage(int damage, ArenaPlayerState* shooter) {
    taking_damage.emit(damage);
    health = std::max(0, health - damage);
    if (health > 0 && health <= full_health - medkit_health) use_medkit();
    hit.emit(shooter);
}

bool ArenaPawn::collect(const std::string& item) {
    if (inventory.size() == inventory_slots) return false;
    inventory.push_back(item);
    return true;
}

void ArenaPawn::use_medkit() {
    const auto medkit = std::ranges::find(inventory, "medkit");
    if (medkit == inventory.end()) return;
    inventory.erase(medkit - inventory.begin());
    health += medkit_health;
}

void ArenaPawn::on_collected(const std::string& item) {
    log().debug("picked up a " + item);
}

}  // namespace arena
