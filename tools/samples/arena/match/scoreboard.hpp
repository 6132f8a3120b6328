#pragma once

#include <sheaf/sheaf.hpp>

#include <array>
#include <string>
#include <string_view>

namespace arena {

inline constexpr std::array<std::string_view, 2> team_names{"red", "blue"};

/// The family of a team's subsystems.
class TeamSubsystem : public sheaf::GameSubsystem {
    SHEAF_CLASS(TeamSubsystem, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }
};

class TeamScoreSubsystem : public TeamSubsystem {
    SHEAF_CLASS(TeamScoreSubsystem, TeamSubsystem);

public:
    sheaf::Replicated<std::string> team;
    sheaf::Replicated<int> points = 0;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::team>("team").initial_only();
        type.property<&Self::points>("points");
    }
    void on_init() override {
        if (has_authority()) team = manager()->name();
    }
};

class TeamManager : public sheaf::Manager<TeamSubsystem> {
    SHEAF_CLASS(TeamManager, sheaf::Manager<TeamSubsystem>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

/// Has a `TeamManager` named for each team. On a client, each subsystem finds the right one through its outer.
class Scoreboard : public sheaf::Actor {
    SHEAF_CLASS(Scoreboard, sheaf::Actor);

public:
    /// Null if there is no such team, or on a client until its score arrives.
    TeamScoreSubsystem* score_of(std::string_view team) const {
        const auto* manager = sheaf::cast<TeamManager>(find_inner(team));
        return manager != nullptr ? manager->subsystem<TeamScoreSubsystem>() : nullptr;
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        for (const std::string_view team : team_names) type.default_subobject<TeamManager>(team);
    }
};

}  // namespace arena
