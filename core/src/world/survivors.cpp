#include "world/survivors.hpp"

#include "save/object_values.hpp"
#include "save/save_session.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/feature/component_manager.hpp>
#include <sheaf/core/gameplay/game_mode.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

bool survives(const Actor& actor) {
    // The server sends a placed actor anew, as a spawned one.
    const bool is_replaced = actor.is_placed() && actor.is_replicated() && !actor.has_authority();
    return actor.type().info().survives_travel && !actor.is_destroying() && !is_replaced;
}

void remember_pawn(Actor& actor) {
    const auto* pawn = cast<Pawn>(&actor);
    if (pawn == nullptr || pawn->controller() == nullptr) return;
    // The player may still own the pawn that they played at an earlier travel.
    std::vector<AnchorPtr>& pawns = actor.engine().parts().surviving_pawns;
    std::erase_if(pawns, [&](const AnchorPtr& each) {
        const auto* earlier = cast<Actor>(each.object());
        return earlier == nullptr || earlier->owning_connection() == pawn->owning_connection();
    });
    pawns.push_back(AnchorPtr::of(&actor));
}

/// Destroys the level's new copies of the actors that have come back to it.
void destroy_twins(const Level& level) {
    Engine& engine = level.engine();
    std::vector<PlacedSurvivor>& placed = engine.parts().placed_survivors;
    std::erase_if(placed, [](const PlacedSurvivor& each) {
        return each.actor.object() == nullptr || each.actor.object()->is_destroying();
    });
    for (const PlacedSurvivor& each : placed) {
        if (Actor* twin = each.level_path == level.path() ? level.find_placed(each.name) : nullptr)
            Lifecycle::mark_pending_destroy(*twin, EndPlayReason::destroyed);
    }
    Lifecycle::free_pending_destroy(engine);
}

}  // namespace

void remember_placement(const Actor& actor) {
    // Each copy of an added level has actors of its own.
    const auto& level = static_cast<const Level&>(*actor.outer());
    if (actor.type().info().survives_travel && !level.is_added())
        actor.engine().parts().placed_survivors.push_back({AnchorPtr::of(&actor), level.path(), actor.name()});
}

void Survivors::leave(World& world) {
    for (const Level* level : world.levels()) {
        for_each_inner(*level, [&](Object& inner) {
            if (auto* actor = cast<Actor>(&inner); actor != nullptr && survives(*actor)) actors_.emplace_back(actor);
        });
    }
    if (actors_.empty()) return;
    limbo_ = LevelAccess::build_limbo(world);
    for (const Ref<Actor>& actor : actors_) {
        // It stays its player's, although the owner through which it was that ends.
        if (actor->owning_connection() != nullptr && actor->owner() != nullptr && !survives(*actor->owner()))
            actor->set_owning_connection(actor->owning_connection());
        remember_pawn(*actor);
        Lifecycle::announce_leaving(*actor);
        if (actor->is_destroying()) continue;
        if (actor->is_placed()) Lifecycle::unplace(*actor);
        Lifecycle::move(*actor, *limbo_);
    }
}

void Survivors::arrive(World& world) {
    if (!limbo_) return;
    LevelAccess::set_world(*limbo_, world);
    std::erase_if(actors_, [&](const Ref<Actor>& each) {
        return !each || each->is_destroying() || each->outer() != limbo_.get();
    });
    for (const Ref<Actor>& actor : actors_) {
        Lifecycle::move(*actor, world.level());
        if (actor->has_authority() && NetView(*actor).record() != nullptr) driver_of(*actor)->actor_moved(*actor);
    }
    destroy_twins(world.level());
    // Nothing in limbo is saved, so the save does not know which of these refer to what has returned with the world.
    if (SaveSession* saves = world.engine().parts().saves; saves != nullptr && world.is_restored()) {
        saves->table.suspect_unwritten();
        resolve_waiting_references(saves->table);
    }
}

void Survivors::announce() {
    if (!limbo_) return;
    for (const Ref<Actor>& actor : actors_) {
        if (!actor) continue;
        Lifecycle::announce_move(*actor, *limbo_);
        if (ActorAccess::is_receiver(*actor) && !actor->is_destroying()) ComponentManager::add_receiver(*actor);
    }
    Lifecycle::mark_pending_destroy(*limbo_, EndPlayReason::travel);
}

}  // namespace sheaf::detail
