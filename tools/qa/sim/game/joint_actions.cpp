#include "game/joint_actions.hpp"

#include "game/value_actions.hpp"

#include <stdexcept>

namespace sim::actions {
namespace {

bool is_in_actor(Piece& piece) {
    return piece.root().object().is_a<sheaf::Actor>();
}

/// An actor holds gearboxes, a gearbox holds gears, and anything but a gear holds items.
sheaf::Object* any_home_for(Stage& stage, Piece& part) {
    const sheaf::Object& object = part.object();
    if (stage.dice.one_in(2)) stage.favourite = nullptr;
    Piece* other = stage.any_piece_with_cargo();
    if (other == nullptr || !(is_in_actor(*other) || (stage.mix.moves_to_subsystems && part.is_plain))) return nullptr;
    sheaf::Object& root = other->root().object();
    if (object.is_a<Gearbox>()) return &root;
    if (object.is_a<Gear>()) return stage.dice.any_of(root.inners<Gearbox>());
    return other->object().is_a<Gear>() ? other->object().outer() : &other->object();
}

void move_once(Stage& stage, Piece& part) {
    sheaf::Object& object = part.object();
    sheaf::Object* home = any_home_for(stage, part);
    if (home == nullptr || home == object.outer() || !home->is_replicated() || !object.is_replicated()) return;
    // A gearbox starts with one gear of each class, so there is room only once its own has gone.
    if (object.is_a<Cog>() && static_cast<Gearbox*>(home)->remove_subsystem<Cog>())
        stage.tally.add(Event::subsystems_removed);

    Piece& from = part.root();
    Listener& listener = *stage.witness.listener;
    listener.note_moment();
    try {
        object.move_to(*home);
    } catch (const std::invalid_argument&) {
        // It would be inside itself, or beside another of its class, or one of the two is being destroyed.
        return;
    }
    Piece& to = part.root();
    for (Piece* removed : std::exchange(from.removed_parts, {})) removed->root().removed_parts.push_back(removed);
    listener.moved(part, from.id());
    listener.note_moment();

    stage.tally.add(&from == &to ? Event::moves_within_actors : Event::moves_between_actors);
    if (object.is_a<Gear>()) stage.tally.add(Event::moves_of_subsystems);
    if (!object.inners().empty()) stage.tally.add(Event::moves_of_trees);
}

}  // namespace

Id change_surely(Stage& stage, Piece& piece) {
    add_wrapping(*piece.cargo.open);
    if (piece.has_cargo() && stage.dice.one_in(12)) write_large(stage, piece);
    return piece.root().id();
}

void send_together(Stage& stage) {
    Dice& dice = stage.dice;
    std::vector<Piece*> pieces;
    for (int count = dice.among({2, 2, 3, 5}); count > 0; --count) {
        stage.favourite = nullptr;
        if (Piece* piece = stage.any_piece()) pieces.push_back(piece);
    }
    for (Drone* drone : dice.one_in(10) ? stage.world().actors<Drone>() : std::vector<Drone*>()) {
        if (drone->is_replicated() && !drone->is_a<Pulse>()) pieces.push_back(drone);
    }
    if (pieces.size() < 2) return;

    std::vector<Id> actors;
    std::vector<const sheaf::Object*> objects;
    const std::uint64_t large_values = stage.tally[Event::large_values];
    for (Piece* piece : pieces) {
        actors.push_back(dice.one_in(8) ? piece->root().id() : change_surely(stage, *piece));
        objects.push_back(&piece->object());
    }
    stage.world().send_together(objects);
    stage.witness.listener->sent_together(actors);
    stage.tally.add(Event::joint_sends);
    if (stage.tally[Event::large_values] > large_values) stage.tally.add(Event::large_joint_sends);
}

Piece* any_movable(Stage& stage) {
    if (!stage.mix.moves_to_subsystems || !stage.dice.one_in(4)) return stage.any_part();
    const sheaf::Object* home = stage.game.subsystem<Ledger>();
    if (stage.dice.one_in(2)) home = stage.dice.any_of(stage.world().subsystems<Climate>());
    return home != nullptr ? stage.dice.any_of(home->inners<Item>()) : nullptr;
}

void move_part(Stage& stage, Piece& part) {
    // What a feature or a class has made stays where that put it.
    if (part.is_stable() || part.object().is_a<Turbo>() || part.object().is_a<Spare>()) return;
    for (int count = stage.dice.among({1, 1, 1, 2, 4}); count > 0; --count) {
        move_once(stage, part);
        if (stage.dice.one_in(3) && part.object().is_replicated()) write(stage, part);
    }
}

}  // namespace sim::actions
