#include "save/own_pawns.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/gameplay/pawn.hpp>

#include <utility>

namespace sheaf::detail {
namespace {

void list_with_owned(Actor& actor, std::vector<Actor*>& actors) {
    std::size_t next = actors.size();
    for (actors.push_back(&actor); next < actors.size(); ++next) {
        for (Actor* owned : ActorAccess::owned(*actors[next])) {
            if (owned->owning_connection() == nullptr) actors.push_back(owned);
        }
    }
}

}  // namespace

void OwnPawns::add(Own own) {
    std::erase_if(pawns_, [](const auto& each) { return !each.second.pawn || !each.second.player; });
    const std::uint64_t serial = Lifecycle::serial(*own.pawn);
    pawns_[serial] = std::move(own);
}

const OwnPawns::Own* OwnPawns::find(const Actor& actor) const {
    const auto found = pawns_.find(Lifecycle::serial(actor));
    return found != pawns_.end() && found->second.player ? &found->second : nullptr;
}

void OwnPawns::on_owned(const Actor& actor) {
    if (!actor.is_a<Pawn>()) return;
    for (auto& [serial, own] : pawns_) {
        if (own.pawn == &actor) {
            own.player = actor.owning_connection();
            own.is_parked = false;
        } else if (own.pawn && own.player == actor.owning_connection() && own.pawn->owning_connection() == nullptr) {
            own.is_parked = &own.pawn->type() != &actor.type();
            // It has been replaced, as by a respawn.
            if (!own.is_parked) own.player = nullptr;
        }
    }
}

Connection* OwnPawns::parker_of(const Actor& actor) const {
    for (const Actor* each = &actor; each != nullptr; each = each->owner()) {
        if (const Own* own = find(*each); own != nullptr && own->is_parked) return own->player.get();
    }
    return nullptr;
}

std::vector<Actor*> OwnPawns::parked_by(const Connection& player) const {
    std::vector<Actor*> actors;
    for (const auto& [serial, own] : pawns_) {
        if (own.is_parked && own.pawn && own.player == &player) list_with_owned(*own.pawn, actors);
    }
    return actors;
}

std::vector<Actor*> OwnPawns::take_changed() {
    std::vector<Actor*> parked;
    for (const auto& [serial, own] : pawns_) {
        if (own.is_parked && own.pawn && own.player) list_with_owned(*own.pawn, parked);
    }
    std::map<std::uint64_t, Own> before = std::exchange(last_parked_, {});
    std::vector<Actor*> changed;
    for (Actor* actor : parked) {
        const std::uint64_t serial = Lifecycle::serial(*actor);
        Connection* player = parker_of(*actor);
        last_parked_[serial] = {actor, player, true};
        if (const auto old = before.extract(serial); !old || old.mapped().player != player) changed.push_back(actor);
    }
    for (const auto& [serial, old] : before) {
        if (old.pawn) changed.push_back(old.pawn.get());
    }
    return changed;
}

}  // namespace sheaf::detail
