#pragma once

#include "game/classes.hpp"

#include <span>
#include <vector>

namespace sim {

/// Turns one side's live objects into facts, through the interface that any game has. Each result lasts until the
/// next of its kind; the memory is reused, since this is where most of a simulation's time would otherwise go.
class Reader {
public:
    /// The actor that holds `piece`.
    const ActorFacts& actor_of(Piece& piece);
    std::span<const ActorFacts> world(const sheaf::GameInstance& game);

private:
    ActorFacts actor_;
    std::vector<ActorFacts> world_;
};

/// On the server: who owns the actor that holds `piece`, and who is in its group.
Audience audience_of(Piece& piece);
/// On the server: all but `in_world`, which takes the clients to tell.
Players players_of(const sheaf::GameInstance& game);

}  // namespace sim
