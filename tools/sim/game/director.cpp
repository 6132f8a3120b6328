// A turn, and the choice of what to act on.

#include "game/director.hpp"

#include <algorithm>

namespace sim {

void Director::enter(sheaf::GameInstance& game) {
    game_ = &game;
    world_ = game.current_world();
    witness_ = game.find_subsystem<Witness>();
}

void Director::play_server(sheaf::GameInstance& game) {
    enter(game);
    if (populated_ != world_) populate();
    if (pulse_) ++pulse_->open;
    stir_crowd();
    // The listener is shown an actor just before a removal. With those last, what it sees are the last values.
    removals_.clear();
    for (int count = dice_.between(0, mix_.actions_per_tick); count > 0; --count) {
        const Action action = mix_.any_action(dice_);
        if (action < Action::remove_part)
            act(action);
        else
            removals_.push_back(action);
    }
    // A kick can change owners, so it leads them.
    std::ranges::sort(removals_, {}, [](Action action) { return std::pair(action != Action::kick, action); });
    for (const Action action : removals_) act(action);
}

void Director::act(Action action) {
    const auto with = [this]<class T>(T* subject, void (Director::*deed)(T&)) {
        if (subject != nullptr) (this->*deed)(*subject);
    };
    switch (action) {
        case Action::spawn: return spawn();
        case Action::spawn_burst:
            if (world_->actors().size() > 40) return;
            for (int count = dice_.between(10, 40); count > 0; --count) spawn_drone(1);
            return tally_.add(Event::spawn_bursts);
        case Action::write: return with(any_piece(), &Director::write);
        case Action::move: return with(any_actor(), &Director::move);
        case Action::edit_container: return with(any_laden_piece(), &Director::edit_container);
        case Action::refer:
            if (Piece* holder = any_laden_piece()) {
                Piece* target = dice_.one_in(8) ? nullptr : any_piece();
                *holder->cargo.target = target != nullptr ? &target->object() : nullptr;
                tally_.add(Event::reference_writes);
            }
            return;
        case Action::write_large: return with(any_laden_piece(), &Director::write_large);
        case Action::add_part: return add_part();
        case Action::change_visibility: return with(any_gearbox(), &Director::change_visibility);
        case Action::change_owner: return with(any_actor(), &Director::change_owner);
        case Action::change_group: return with(any_actor(), &Director::change_group);
        case Action::change_relevance: return with(any_actor(), &Director::change_relevance);
        case Action::call: return with(any_laden_piece(), &Director::call_clients);
        case Action::flood: return with(any_laden_piece(), &Director::flood);
        case Action::remove_part: return with(any_gearbox(), &Director::remove_part);
        case Action::destroy: return with(any_actor(), &Director::destroy);
        case Action::switch_feature: return switch_feature();
        case Action::travel:
            witness_->listener->about_to_remove(nullptr);
            game_->travel(game_levels().at(dice_.one_in(4) ? 1 : 0));
            return tally_.add(Event::travels);
        case Action::kick:
            if (sheaf::Connection* player = any_connection(); client_of(player) && game_->connections().size() > 2) {
                player->kick("drawn by lot");
                tally_.add(Event::kicks);
            }
            return;
        case Action::count: return;
    }
}

sheaf::Actor* Director::any_actor() {
    sheaf::Actor* actor = favourite_.get();
    if (actor == nullptr || actor->is_destroying() || actor->world() != world_ || dice_.one_in(2))
        actor = dice_.one_in(4) ? dice_.any_of(world_->actors()) : dice_.any_of(world_->actors<Rover>());
    if (actor == nullptr || actor->is_a<Pulse>()) return nullptr;
    if (actor->has_authority()) favourite_ = actor;
    return actor;
}

Piece* Director::any_piece() {
    if (dice_.one_in(16)) return game_->subsystem<Ledger>();
    if (dice_.one_in(16)) return dice_.any_of(world_->subsystems<Climate>());
    sheaf::Object* object = any_actor();
    while (object != nullptr && dice_.one_in(2)) {
        sheaf::Object* inner = dice_.any_of(object->inners());
        if (inner == nullptr) break;
        object = inner;
    }
    return Piece::of(object);
}

Piece* Director::any_laden_piece() {
    Piece* piece = any_piece();
    return piece != nullptr && piece->cargo.badge != nullptr ? piece : nullptr;
}

Gearbox* Director::any_gearbox() {
    const sheaf::Actor* actor = any_actor();
    return actor != nullptr ? dice_.any_of(actor->components<Gearbox>()) : nullptr;
}

sheaf::Connection* Director::any_connection() {
    return dice_.any_of(game_->connections());
}

sheaf::Actor* Director::any_older_than(const sheaf::Actor& actor) {
    std::vector<sheaf::Actor*> older = world_->actors();
    older.erase(std::ranges::find(older, &actor), older.end());
    return dice_.any_of(older);
}

sheaf::Vec3 Director::anywhere() {
    const auto across = [&] { return static_cast<float>(dice_.between(-5000, 15'000)) / 100; };
    return {across(), across(), 0};
}

std::string Director::any_group() {
    return dice_.one_in(2) ? "red" : "blue";
}

}  // namespace sim
