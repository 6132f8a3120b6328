#pragma once

#include "dice.hpp"
#include "player/arena_controller.hpp"
#include "player/arena_pawn.hpp"

#include <optional>

namespace arena {

/// Plays for a local player, as a person would: it sees what would be drawn, and acts only by input and RPC.
class Bot : public sheaf::ControllerComponent {
    SHEAF_CLASS(Bot, sheaf::ControllerComponent);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.client_only(); }

    void on_player_tick(sheaf::Seconds delta) override;

    bool is_time_to_fight() const;
    void fight(ArenaPawn& pawn, const std::string& team);
    void forage(ArenaPawn& pawn);

    std::optional<Dice> dice_;
    sheaf::Vec3 home_{0};  ///< Where it first stood. It looks for pickups around there.
    sheaf::Seconds next_knock_{0};
};

}  // namespace arena
