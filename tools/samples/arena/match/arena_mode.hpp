#pragma once

#include "player/arena_pawn.hpp"

#include <map>
#include <string>
#include <string_view>

namespace arena {

/// The rules: who joins which team, where pawns start, and what a hit is worth. It exists on the server alone.
class ArenaMode : public sheaf::GameMode {
    SHEAF_CLASS(ArenaMode, sheaf::GameMode);

public:
    ArenaMode();

private:
    void on_begin_play() override;
    void on_login(sheaf::PlayerController& controller) override;
    void prepare_pawn(sheaf::Pawn& pawn, sheaf::PlayerController& controller) override;

    std::string_view smallest_team() const;
    void on_hit(ArenaPawn& victim, ArenaPlayerState* shooter);
    void respawn_soon(sheaf::PlayerController& controller);
    void award(ArenaPlayerState& player, int points);

    std::map<std::string, std::size_t> spawns_by_team_;  ///< A team's spawn points are used in turn.
};

}  // namespace arena
