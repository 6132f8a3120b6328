#pragma once

#include "player/arena_player_state.hpp"

#include <cstddef>
#include <optional>
#include <string>

namespace arena {

/// What a player gives `ArenaPawn::set_input`.
struct Steering {
    sheaf::Vec2 direction{0};    ///< At most 1 long.
    std::optional<float> yaw{};  ///< Without one, the pawn faces as it did.
    bool firing = false;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(direction, yaw, firing);
    }
};

/// A player's body. Its own client predicts it, and all others interpolate it.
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
    /// On the authority, and at once on the shooter's own client.
    sheaf::Signal<> fired;

    bool is_enemy_of(const std::string& team) const;

    // These are for the authority.
    void take_damage(int damage, ArenaPlayerState* shooter);
    /// False if the inventory is full.
    bool collect(const std::string& item);

private:
    static void describe(sheaf::ClassBuilder<Self>& type);

    bool is_on_the_ground() const;
    bool is_honest(const Steering& steering) const;
    void steer(const Steering& steering, const sheaf::Step& step);
    void on_collected(const std::string& item);

    void fire();
    void use_medkit();

    sheaf::Replicated<float> reloading_ = 0;  ///< The seconds until it can fire.
};

}  // namespace arena
