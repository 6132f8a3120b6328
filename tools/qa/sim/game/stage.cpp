#include "game/stage.hpp"

#include "game/rules.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace sim {
namespace {

/// What is created inside something that is being destroyed does not replicate.
Piece* replicated_piece(sheaf::Object* object) {
    return object != nullptr && object->is_replicated() ? Piece::of(object) : nullptr;
}

/// A restore, or a placed actor's move, changes which of two actors counts as the older.
bool depends_on(sheaf::Actor* follower, const sheaf::Actor& actor) {
    if (follower == nullptr || follower == &actor) return follower != nullptr;
    return depends_on(follower->owner(), actor) || depends_on(present_leader(*Piece::of(follower)).get(), actor);
}

}  // namespace

sheaf::Actor* Stage::any_actor() {
    sheaf::Actor* actor = favourite.get();
    if (actor == nullptr || actor->world() != &world() || dice.one_in(2)) {
        const bool wants_pawn = !mix.game_mode.empty() && dice.one_in(4);
        actor = wants_pawn       ? dice.any_of(world().actors<Walker>())
                : dice.one_in(4) ? dice.any_of(world().actors())
                                 : dice.any_of(world().actors<Rover>());
    }
    if (replicated_piece(actor) == nullptr || actor->is_a<Pulse>()) return nullptr;
    favourite = actor;
    return actor;
}

Piece* Stage::any_piece() {
    if (dice.one_in(16)) return replicated_piece(game.subsystem<Ledger>());
    if (dice.one_in(16)) return replicated_piece(dice.any_of(world().subsystems<Climate>()));
    sheaf::Object* object = any_actor();
    while (object != nullptr && dice.one_in(2)) {
        sheaf::Object* inner = dice.any_of(object->inners());
        if (inner == nullptr) break;
        object = inner;
    }
    return replicated_piece(object);
}

Piece* Stage::any_piece_with_cargo() {
    Piece* piece = any_piece();
    return piece != nullptr && piece->has_cargo() ? piece : nullptr;
}

Piece* Stage::any_part() {
    const sheaf::Actor* actor = any_actor();
    sheaf::Object* part = actor != nullptr ? dice.any_of(actor->inners()) : nullptr;
    while (part != nullptr && !part->inners().empty() && dice.one_in(2)) part = dice.any_of(part->inners());
    return replicated_piece(part);
}

sheaf::Ref<sheaf::Object> Stage::any_target() {
    Piece* piece = dice.one_in(8) ? nullptr : any_piece();
    return piece != nullptr ? &piece->object() : nullptr;
}

sheaf::Connection* Stage::any_connection() {
    return dice.any_of(game.connections());
}

sheaf::Actor* Stage::any_older_than(sheaf::Actor& actor) {
    const auto age = [](Piece& piece) { return std::pair(!piece.is_stable(), piece.id()); };
    for (int tries = 0; tries < 3; ++tries) {
        sheaf::Actor* other = dice.any_of(world().actors());
        Piece* piece = replicated_piece(other);
        if (piece != nullptr && age(*piece) < age(*Piece::of(&actor)) && !depends_on(other, actor)) return other;
    }
    return nullptr;
}

sheaf::Vec3 Stage::anywhere() {
    const auto across = [&] { return static_cast<float>(dice.between(-5000, 15'000)) / 100; };
    return {across(), across(), 0};
}

std::string Stage::any_text(std::size_t size) {
    std::string text(size, '.');
    for (std::size_t i = 0; i < size; i += 64) text[i] = static_cast<char>('a' + dice.below(26));
    return text;
}

void try_forbidden(Stage& stage, const std::function<void()>& tick_side) {
    constexpr std::array names{"Engine::open_level", "Engine::tick", "Engine::unload_module", "a tick of its side"};
    sheaf::Engine& engine = stage.game.engine();
    const std::size_t choice = stage.dice.below(names.size());
    stage.tally.add(Event::forbidden_attempts);
    try {
        if (choice == 0) engine.open_level({});
        if (choice == 1) engine.tick(sheaf::Seconds(0));
        if (choice == 2) engine.unload_module("empty");
        if (choice == 3) tick_side();
    } catch (const std::logic_error&) {
        return;
    }
    stage.witness.listener->complain(std::string("ran ") + names.at(choice) + " from inside a callback");
}

}  // namespace sim
