#include "save/save_rules.hpp"

#include "save/save_session.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/feature/feature_action.hpp>
#include <sheaf/core/gameplay/pawn.hpp>
#include <sheaf/core/gameplay/player_controller.hpp>
#include <sheaf/core/gameplay/player_state.hpp>
#include <sheaf/core/world/connection.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/core/world/local_player.hpp>

namespace sheaf::detail {
namespace {

bool had_player(const Object& object) {
    return SaveView(object).entry() != nullptr && SaveView(object).entry()->had_player;
}

/// For an actor that a player owns. A turret that they have built, or a car that the level's init has spawned, stays
/// the world's.
bool leaves_with_player(const Actor& actor) {
    const ClassInfo& info = actor.type().info();
    if (info.is_saved_with_player) return true;
    return info.is_saved ? had_player(actor) : SaveView(actor).origin() != Origin::opening;
}

/// Its player has logged out with its record, so the world must not save it too.
bool is_left_behind(const Actor& actor) {
    const SaveSession* saves = actor.engine().parts().saves;
    return saves != nullptr && saves->table.retired_id(actor) != 0;
}

}  // namespace

Connection* keeper_of(const Actor& actor) {
    Connection* player = actor.owning_connection();
    if (const SaveSession* saves = actor.engine().parts().saves; player == nullptr && saves != nullptr)
        player = saves->own_pawns.parker_of(actor);
    return player != nullptr && !NetView(actor).has_stable_name() && leaves_with_player(actor) ? player : nullptr;
}

bool is_made_by_game_mode(const Class& type) {
    return type.derives_from<Pawn>() || type.derives_from<PlayerController>() || type.derives_from<PlayerState>();
}

bool is_made_again(const Class& type, Origin origin) {
    if (is_engine_managed(type) || type.derives_from<LocalPlayer>() || type.derives_from<FeatureAction>()) return false;
    if (type.derives_from<Actor>()) return type.info().is_saved || origin == Origin::opening;
    return type.info().is_saved || type.info().is_saved_with_player || type.derives_from<Subsystem>() ||
           origin != Origin::gameplay;
}

Object* saved_outer_of(const Object& object) {
    if (const auto* level = cast<Level>(&object)) return LevelAccess::is_listed(*level) ? level->world() : nullptr;
    if (object.is_a<World>() || object.is_a<Connection>() || object.is_a<Engine>()) return nullptr;
    if (NetView(object).has_stable_name()) return object.outer();
    if (const auto* actor = cast<Actor>(&object)) {
        if (Connection* keeper = keeper_of(*actor)) return keeper;
        if (is_left_behind(*actor)) return nullptr;
    }
    if (const auto* subsystem = cast<Subsystem>(&object); subsystem != nullptr && subsystem->holder() == nullptr)
        return nullptr;
    return is_made_again(object.type(), SaveView(object).origin()) ? object.outer() : nullptr;
}

bool can_come_back(const Object& object) {
    const SaveEntry* entry = SaveView(object).entry();
    if (entry != nullptr && !entry->needs_placing) return entry->section != nullptr;
    const Object* outer = saved_outer_of(object);
    return outer != nullptr && can_come_back(*outer);
}

void warn_of_lost_members(const Object& object) {
    const ClassInfo& info = object.type().info();
    if (!info.has_saved_properties && !info.has_saved_fields) return;
    const Object* lost = &object;
    while (lost->outer() != nullptr && saved_outer_of(*lost) == lost->outer()) {
        // An instance of a `saved()` class may well be inside something that is not worth saving.
        if (lost->type().info().is_saved || lost->type().info().is_saved_with_player) return;
        lost = lost->outer();
    }
    const bool is_for_players =
        had_player(*lost) || lost->type().info().is_saved_with_player || is_made_by_game_mode(lost->type());
    if (saved_outer_of(*lost) != nullptr || lost->is_destroying() || is_engine_managed(lost->type()) || is_for_players)
        return;
    const std::string& culprit = lost->type().class_name();
    const bool can_be_saved = is_made_again(lost->type(), Origin::opening);
    object.engine().parts().mistakes.report(
        info.name,
        "it has saved members, but no save brings back a " + culprit +
            (can_be_saved ? " that gameplay creates; add type.saved() to that class" : "; keep them in another class"));
}

}  // namespace sheaf::detail
