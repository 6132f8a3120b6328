#pragma once

#include <sheaf/sheaf.hpp>

#include <string>

namespace arena {

/// The game instance outlives its worlds, so these survive travel.
class TournamentSubsystem : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(TournamentSubsystem, sheaf::GameInstanceSubsystem);

public:
    sheaf::Replicated<int> levels_played = 0;
    /// By the names of the players who are still there.
    sheaf::ReplicatedMap<std::string, int> points;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::levels_played>("levels_played");
        type.property<&Self::points>("points");
    }

    void on_init() override {
        if (!has_authority()) return;
        game_instance()->logging_out.subscribe(
            *this, [this](const sheaf::Connection& player) { points.erase(player.player_name()); });
    }
};

}  // namespace arena
