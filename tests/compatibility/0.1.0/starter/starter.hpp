#pragma once

#include <sheaf/sheaf.hpp>

/// The family of subsystems that a MatchManager holds.
class MatchSubsystem : public sheaf::GameSubsystem {
    SHEAF_CLASS(MatchSubsystem, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }
};

/// Replicated: the server creates it, and each client gets a copy under the same Manager.
class ScoreSubsystem : public MatchSubsystem {
    SHEAF_CLASS(ScoreSubsystem, MatchSubsystem);

public:
    sheaf::Replicated<int> total = 0;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::total>("total").on_rep<&Self::on_total>();
    }
    void on_total(int /*previous*/) { log().info("the score is " + std::to_string(total.get())); }
};

/// On the server alone: a point for every second of play.
class SurvivalSubsystem : public MatchSubsystem {
    SHEAF_CLASS(SurvivalSubsystem, MatchSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.server_only().tick_interval(1s); }

    void on_init() override { score_ = require<ScoreSubsystem>(); }
    void on_tick(sheaf::Seconds /*delta*/) override { score_->total += 1; }

    sheaf::Ref<ScoreSubsystem> score_;
};

/// Creates every concrete MatchSubsystem when play begins. content/levels/start.toml places one.
class MatchManager : public sheaf::ManagerActor<MatchSubsystem> {
    SHEAF_CLASS(MatchManager, sheaf::ManagerActor<MatchSubsystem>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

SHEAF_DECLARE_MODULE(starter);
