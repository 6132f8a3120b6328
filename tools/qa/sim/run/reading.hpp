#pragma once

#include "game/classes.hpp"
#include "oracle/level_check.hpp"

#include <span>
#include <vector>

namespace sim {

/// Turns one side's live objects into facts, through the interface that any game has. Each result lasts until the
/// next of its kind; the memory is reused, since this is where most of a simulation's time would otherwise go.
class Reader {
public:
    /// The actor that holds `piece`.
    const ActorFacts& actor_of(Piece& piece);
    /// `leaving` is a player who counts as present, though the game no longer lists them.
    std::span<const ActorFacts> world(const sheaf::GameInstance& game, const sheaf::Connection* leaving = nullptr);

    /// Which of an actor's objects a scene has.
    enum class Extent : std::uint8_t {
        listed,     ///< Those that it lists, or listed when it was destroyed.
        all,        ///< Also those that are removed and not yet freed.
        one_piece,  ///< Only the piece in question.
    };
    /// On the server: the actor that holds `piece`, with all that decides who sees it at this moment.
    Scene scene_of(Piece& piece, Extent extent, const Players& players);

private:
    ActorFacts actor_;
    std::vector<ActorFacts> world_;
    std::vector<ActorFacts> scene_;
};

ObjectFacts facts_of(Piece& piece);
/// The players who may see what is in the level, by its group.
Clients admitted_to(const sheaf::Level& level);
std::vector<LevelFacts> levels_of(const sheaf::World& world);
/// On the server: who owns the actor that holds `piece`, and who is in its group.
Audience audience_of(Piece& piece);
/// On the server: all but `drained`.
Players players_of(const sheaf::GameInstance& game, sheaf::Connection* leaving = nullptr);

}  // namespace sim
