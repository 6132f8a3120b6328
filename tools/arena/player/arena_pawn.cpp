#include "player/arena_pawn.hpp"

#include "ground.hpp"
#include "lifetimes/level_stats_subsystem.hpp"
#include "props/projectile.hpp"

#include <glm/common.hpp>

#include <algorithm>

namespace arena {
namespace {

constexpr float run_speed = 10;
constexpr sheaf::Seconds reload_time = 0.4s;
constexpr int medkit_health = 50;

}  // namespace

void ArenaPawn::describe(sheaf::ClassBuilder<Self>& type) {
    type.relevance(sheaf::Relevance::within(sight));
    type.property<&Self::location>("location").range(-ground_reach, ground_reach);
    type.property<&Self::health>("health").range(0, full_health);
    type.property<&Self::inventory>("inventory").owner_only().on_added<&Self::on_collected>();
}

bool ArenaPawn::is_enemy_of(const std::string& team) const {
    const auto* player = player_state<ArenaPlayerState>();
    return player != nullptr && player->team != team;
}

void ArenaPawn::on_begin_play() {
    if (has_authority()) set_tick_interval(0s);
}

void ArenaPawn::steer(sheaf::Vec2 direction, float yaw, bool firing) {
    velocity = sheaf::Vec3(direction * run_speed, 0);
    rotation.edit().yaw = yaw;
    firing_ = firing;
}

void ArenaPawn::on_tick(sheaf::Seconds delta) {
    location = glm::clamp(location + velocity * static_cast<float>(delta.count()), -ground_reach, ground_reach);
    if (firing_ && world()->time() >= reloaded_at_) fire();
}

void ArenaPawn::fire() {
    reloaded_at_ = world()->time() + reload_time;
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
