#pragma once

#include "match/round_subsystem.hpp"
#include "match/score_subsystem.hpp"

namespace arena {

/// Runs the round's clock and switches the bonus on and off. Clients see only what it decides.
class RefereeSubsystem : public MatchSubsystem {
    SHEAF_CLASS(RefereeSubsystem, MatchSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.server_only().tick_interval(1s); }

    void on_init() override {
        round_ = require<RoundSubsystem>();
        set_repeating_timer(2s, [this] { toggle_bonus(); });
    }

    void on_tick(sheaf::Seconds /*delta*/) override {
        if (--round_->seconds_left == 0) round_->start_next();
    }

    void toggle_bonus() {
        MatchManager& match = *manager<MatchManager>();
        if (!match.remove_subsystem<BonusSubsystem>()) match.add_subsystem<BonusSubsystem>();
    }

    sheaf::Ref<RoundSubsystem> round_;
};

}  // namespace arena
