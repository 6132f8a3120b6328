#pragma once

#include "game/classes.hpp"
#include "game/mix.hpp"
#include "game/tally.hpp"

#include <string>

namespace sim {

/// One side's game, and the random choice of what to act on there. Each choice is null if there is none.
class Stage {
public:
    Stage(sheaf::GameInstance& side, std::uint64_t seed, const Mix& blend, Tally& counts)
        : game(side), witness(*side.find_subsystem<Witness>()), dice(seed), mix(blend), tally(counts) {}

    sheaf::World& world() const { return *game.current_world(); }

    sheaf::Actor* any_actor();
    Piece* any_piece();
    Piece* any_laden_piece();
    /// A component, a subsystem of one, or a plain subobject.
    Piece* any_part();
    sheaf::Ref<sheaf::Object> any_target();
    sheaf::Connection* any_connection();
    /// Only older actors lead and own, so there is no cycle.
    sheaf::Actor* any_older_than(sheaf::Actor& actor);
    sheaf::Vec3 anywhere();
    std::string any_group() { return dice.one_in(2) ? "red" : "blue"; }
    /// No two packets' worth are alike, so parts that are joined in the wrong order show.
    std::string any_text(std::size_t size);

    sheaf::GameInstance& game;
    Witness& witness;
    Dice dice;
    const Mix& mix;
    Tally& tally;
    /// The last one acted on, which is likely to be next: most faults need several things to happen to one actor.
    sheaf::Ref<sheaf::Actor> favourite;
};

/// From inside a callback, tries one of the things that would free objects under it, and complains unless that throws.
/// `tick_side` ticks this side's `Server` or `Client`.
void try_forbidden(Stage& stage, const std::function<void()>& tick_side);

}  // namespace sim
