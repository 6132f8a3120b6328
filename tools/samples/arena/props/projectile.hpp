#pragma once

#include "player/arena_pawn.hpp"

#include <string>

namespace arena {

/// Flies straight until it hits an enemy or its time is up. Only its start is sent: each side moves its own.
/// It hits pawns where its shooter saw them.
class Projectile : public sheaf::Actor {
    SHEAF_CLASS(Projectile, sheaf::Actor);

public:
    static constexpr int damage = 25;
    static constexpr float hit_radius = 1;
    static constexpr sheaf::Seconds flight_time = 0.6s;

    /// The velocity of one that the pawn fires now.
    static sheaf::Vec3 flight_from(const ArenaPawn& pawn);

    /// Call it from the initialiser of `spawn`.
    void launch_from(const ArenaPawn& pawn);
    /// Where it is now. `location` stays where it started.
    sheaf::Vec3 position() const;

private:
    static void describe(sheaf::ClassBuilder<Self>& type);

    void on_tick(sheaf::Seconds delta) override;
    ArenaPawn* find_victim(sheaf::Vec3 from, sheaf::Vec3 to) const;

    double age_ = 0;  ///< In seconds.
    sheaf::Ref<ArenaPlayerState> shooter_;
    sheaf::Ref<sheaf::Connection> viewer_;
    std::string team_;
};

}  // namespace arena
