#pragma once

#include "player/arena_player_state.hpp"

#include <cstddef>
#include <string>

namespace arena {

/// A player's body. The server moves it by the player's last input; clients only read it.
class ArenaPawn : public sheaf::Pawn {
    SHEAF_CLASS(ArenaPawn, sheaf::Pawn);

public:
    static constexpr int full_health = 100;
    static constexpr std::size_t inventory_slots = 8;

    sheaf::Replicated<int> health = full_health;
    /// Other players' clients see it empty.
    sheaf::ReplicatedArray<std::string> inventory;

    /// Before damage is taken. A listener may lower it.
    sheaf::Signal<int&> taking_damage;
    /// After damage is taken. The shooter is null if they have left.
    sheaf::Signal<ArenaPlayerState*> hit;

    bool is_enemy_of(const std::string& team) const;

    // These are for the authority.
    void steer(sheaf::Vec2 direction, float yaw, bool firing);
    void take_damage(int damage, ArenaPlayerState* shooter);
    /// False if the inventory is full.
    bool collect(const std::string& item);

private:
    static void describe(sheaf::ClassBuilder<Self>& type);

    void on_begin_play() override;
    void on_tick(sheaf::Seconds delta) override;
    void on_collected(const std::string& item);

    void fire();
    void use_medkit();

    bool firing_ = false;
    sheaf::Seconds reloaded_at_{0};
};

}  // namespace arena
