#pragma once

#include <sheaf/sheaf.hpp>

#include <string>

namespace arena {

/// What everybody knows about a player, however far away their pawn is.
class ArenaPlayerState : public sheaf::PlayerState {
    SHEAF_CLASS(ArenaPlayerState, sheaf::PlayerState);

public:
    sheaf::Replicated<std::string> team;
    sheaf::Replicated<int> score = 0;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.property<&Self::team>("team");
        type.property<&Self::score>("score");
    }
};

}  // namespace arena
