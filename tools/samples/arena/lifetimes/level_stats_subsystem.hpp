#pragma once

#include "lifetimes/tournament_subsystem.hpp"

namespace arena {

/// Each world has its own, so travel starts the counts again.
class LevelStatsSubsystem : public sheaf::WorldSubsystem {
    SHEAF_CLASS(LevelStatsSubsystem, sheaf::WorldSubsystem);

public:
    sheaf::Replicated<int> seconds_played = 0;
    sheaf::Replicated<int> shots_fired = 0;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::seconds_played>("seconds_played");
        type.property<&Self::shots_fired>("shots_fired");
    }

    void on_init() override {
        if (!has_authority()) return;
        set_repeating_timer(1s, [this] { ++seconds_played; });
        // A reload runs this again in the same level.
        if (!is_restored()) ++find_subsystem<TournamentSubsystem>()->levels_played;
    }
};

}  // namespace arena
