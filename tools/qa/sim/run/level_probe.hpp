#pragma once

#include "oracle/oracle.hpp"
#include "run/reading.hpp"

#include <vector>

namespace sim {

/// Tells the oracle of the server's levels, of the actors that they place, and of those that outlast them.
class LevelProbe {
public:
    LevelProbe(Oracle& oracle, sheaf::GameInstance& game);

    /// Call it before anything else is read, so that the oracle knows each level, and each piece has its present id.
    void update();
    /// To a client a placed actor that moves is one that is destroyed and another that is spawned.
    void about_to_unplace(Piece& actor);
    void about_to_remove(const sheaf::Level& level);
    /// Call it before the oracle is given the tick's `world`.
    void end_tick(std::span<const ActorFacts> world, const Players& players);

private:
    struct KnownLevel {
        sheaf::Ref<sheaf::Level> level;
        sheaf::ScopedSubscription leaving;
    };

    void note_level(sheaf::Level& level);
    void note_carried(Piece& piece);
    void note_closing(const sheaf::World& world);
    void note_removal(Piece& part, const Players& players);
    void rename(Piece& piece, Id former_actor);

    Oracle& oracle_;
    sheaf::GameInstance& game_;
    Reader reader_;
    std::vector<KnownLevel> levels_;
    /// What this tick's new levels place. A save or a survivor may keep some of them from ever beginning play.
    std::vector<ActorFacts> placed_;
    std::vector<sheaf::Ref<sheaf::Actor>> unplacing_;
    sheaf::ScopedSubscription closing_;
};

}  // namespace sim
