#include "run/saver.hpp"

#include "run/kept_state.hpp"

#include <sheaf/core/detail/lifecycle.hpp>

#include <algorithm>
#include <iterator>

namespace sim {

sheaf::Result<void> CopyableStore::write(std::span<const sheaf::SaveRecord> records) {
    for (const sheaf::SaveRecord& record : records) sections_.insert(record.section);
    return records_->write(records);
}

std::shared_ptr<CopyableStore> CopyableStore::copy() const {
    auto twin = std::make_shared<CopyableStore>();
    for (const std::string& section : sections_) twin->write(records_->read(section).value()).value();
    return twin;
}

Saver::Saver(sheaf::Server& server, KeptMatch earlier) : game_(server.game()), waiting_(std::move(earlier.waiting)) {
    for (KeptActor& actor : earlier.actors) {
        actor.is_away = true;
        if (actor.player) away_.push_back(std::move(actor));
    }
    for (const sheaf::Connection* player : game_.connections()) note_login(*player);
    subscriptions_.push_back(game_.logged_in.subscribe([this](sheaf::Connection& player) { note_login(player); }));
    subscriptions_.push_back(game_.logging_out.subscribe([this](sheaf::Connection& player) { note_logout(player); }));
    subscriptions_.push_back(game_.world_closing.subscribe([this](sheaf::World& world) { note_closing(world); }));
}

void Saver::note_login(const sheaf::Connection& player) {
    std::erase_if(away_, [&](const KeptActor& actor) {
        if (actor.player == player_of(player)) waiting_.insert(actor.key());
        return actor.player == player_of(player);
    });
}

void Saver::note_logout(const sheaf::Connection& player) {
    const sheaf::World* world = game_.current_world();
    if (world == nullptr) return;
    const std::vector<sheaf::Actor*>& in_play = game_.subsystem<Usher>()->actors_at_logout;
    for (const sheaf::Level* level : world->levels()) {
        // The game mode may have destroyed them by now, and then they are in no list.
        sheaf::detail::for_each_inner(*level, [&](sheaf::Object& inner) {
            if (keeper_of(static_cast<sheaf::Actor&>(inner)) != &player) return;
            // One that was destroyed earlier in this tick, as by another player's logout, has left the save.
            if (inner.is_destroying() && std::ranges::count(in_play, &inner) == 0) return;
            // One that falls to its owner's player changes hands at once, though it may not outlast the tick.
            const sheaf::Actor* owner = static_cast<sheaf::Actor&>(inner).owner();
            const sheaf::Connection* heir = owner != nullptr ? owner->owning_connection() : nullptr;
            if (heir != nullptr && heir != &player && !inner.is_destroying())
                return static_cast<void>(left_behind_.insert(key_of(*Piece::of(&inner))));
            away_.push_back(read_kept_actor(*Piece::of(&inner)));
            away_.back().is_away = true;
        });
    }
}

void Saver::note_closing(const sheaf::World& world) {
    for (sheaf::Actor* actor : world.actors()) {
        if (keeper_of(*actor) != nullptr) waiting_.insert(key_of(*Piece::of(actor)));
    }
    // A transform applies only in the level in which it was saved.
    for (KeptActor& actor : away_) {
        for (const char* member : {"location", "motion"}) actor.objects.front().values.erase(member);
    }
}

void Saver::note_returns() {
    if ((waiting_.empty() && away_.empty()) || game_.current_world() == nullptr) return;
    for (sheaf::Actor* actor : game_.current_world()->actors()) {
        Piece* piece = Piece::of(actor);
        if (piece == nullptr) continue;
        const Key key = key_of(*piece);
        if (keeper_of(*actor) != nullptr) waiting_.erase(key);
        // One that has stayed after its player's logout leaves their save, in whole or in part, as it changes hands.
        if (std::erase_if(away_, [&](const KeptActor& each) { return each.key() == key; }) > 0)
            left_behind_.insert(key);
    }
}

KeptMatch Saver::expected_state() const {
    KeptMatch match = read_kept_match(game_);
    std::ranges::copy(away_, std::back_inserter(match.actors));
    match.waiting = waiting_;
    match.waiting.insert(left_behind_.begin(), left_behind_.end());
    return match;
}

}  // namespace sim
