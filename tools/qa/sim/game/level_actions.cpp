#include "game/level_actions.hpp"

#include "game/value_actions.hpp"

namespace sim::actions {
namespace {

constexpr std::size_t most_levels = 4;

}  // namespace

sheaf::Level& level_for_spawn(Stage& stage) {
    const std::vector<sheaf::Level*> levels = stage.world().levels();
    sheaf::Level& level = levels.size() > 1 ? *stage.dice.any_of(levels) : stage.world().level();
    if (level.is_added()) stage.tally.add(Event::spawns_in_added_levels);
    return level;
}

void add_level(Stage& stage) {
    sheaf::World& world = stage.world();
    if (world.is_destroying() || world.levels().size() >= most_levels) return;
    const char* const name =
        stage.dice.among({"cave", "cave", "field", "plain", stage.mix.has_survivors ? "den" : "cave"});
    world.add_level(name, {.group = stage.dice.one_in(4) ? "" : stage.any_group()});
    stage.tally.add(Event::levels_added);
}

void remove_level(Stage& stage) {
    sheaf::Level* level = stage.dice.any_of(stage.world().levels());
    if (level == nullptr || !level->is_added()) return;
    stage.witness.listener->about_to_remove(*level);
    stage.world().remove_level(*level);
    stage.tally.add(Event::levels_removed);
}

void move_actor(Stage& stage, sheaf::Actor& actor) {
    for (int count = stage.dice.among({1, 1, 1, 2}); count > 0; --count) {
        sheaf::Level* level = stage.dice.any_of(stage.world().levels());
        if (level == nullptr || level == actor.outer() || level->is_destroying() || actor.is_destroying()) return;
        Piece& piece = *Piece::of(&actor);
        stage.tally.add(actor.is_placed() ? Event::placed_actors_moved : Event::actors_moved);
        if (actor.is_placed()) stage.witness.listener->about_to_unplace(piece);
        actor.move_to(*level);
        stage.witness.listener->note_moment();
        // A value that only the new level's players may see reveals at once if the others still get it.
        if (stage.dice.one_in(2)) write(stage, piece);
    }
}

}  // namespace sim::actions
