#pragma once

#include "game/classes.hpp"
#include "game/mix.hpp"
#include "game/tally.hpp"

#include <string>

namespace sim {

/// One side's game, with random pickers for what to act on. A picker returns null if there is no candidate.
class Stage {
public:
    Stage(sheaf::GameInstance& side, std::uint64_t seed, const Mix& blend, Tally& counts)
        : game(side), witness(*side.find_subsystem<Witness>()), dice(seed), mix(blend), tally(counts) {}

    sheaf::World& world() const { return *game.current_world(); }

    sheaf::Actor* any_actor();
    Piece* any_piece();
    Piece* any_piece_with_cargo();
    /// A component, a subsystem of one, or a plain subobject.
    Piece* any_part();
    sheaf::Ref<sheaf::Object> any_target();
    sheaf::Connection* any_connection();
    /// Only an older actor may be another's leader or owner, which rules out cycles.
    sheaf::Actor* any_older_than(sheaf::Actor& actor);
    sheaf::Vec3 anywhere();
    std::string any_group() { return dice.one_in(2) ? "red" : "blue"; }
    /// No two packet-sized slices of the text are equal, so fragments joined in the wrong order are detected.
    std::string any_text(std::size_t size);

    sheaf::GameInstance& game;
    Witness& witness;
    Dice dice;
    const Mix& mix;
    Tally& tally;
    /// The actor last acted on. It is likely to be picked again, since most faults need several actions on one actor.
    sheaf::Ref<sheaf::Actor> favourite;
};

/// Call it inside a callback. Attempts an operation that would free objects there, and reports a violation unless it
/// throws. `tick_side` ticks this side's `Server` or `Client`.
void try_forbidden(Stage& stage, const std::function<void()>& tick_side);

}  // namespace sim
