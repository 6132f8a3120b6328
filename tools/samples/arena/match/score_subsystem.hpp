#pragma once

#include "match/match_manager.hpp"

namespace arena {

/// Multiplies points for as long as it exists. The referee adds and removes it.
class BonusSubsystem : public MatchSubsystem {
    SHEAF_CLASS(BonusSubsystem, MatchSubsystem);

public:
    sheaf::Replicated<int> multiplier = 2;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::multiplier>("multiplier").range(1, 8);
    }
    bool should_create(const sheaf::Object& /*outer*/) const override { return false; }
};

/// All the points scored in this level.
class ScoreSubsystem : public MatchSubsystem {
    SHEAF_CLASS(ScoreSubsystem, MatchSubsystem);

public:
    sheaf::Replicated<int> total = 0;

    /// Returns what the points were worth.
    int add(int points) {
        if (const auto* bonus = find_subsystem<BonusSubsystem>()) points *= bonus->multiplier;
        total += points;
        return points;
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::total>("total").on_rep<&Self::on_total>();
    }
    void on_total(int previous) {
        log().debug("the total went from " + std::to_string(previous) + " to " + std::to_string(total));
    }
};

}  // namespace arena
