#include "save/save_rules.hpp"

#include "save/save_view.hpp"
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

bool is_for_a_player(const Object& object) {
    return object.type().info().is_saved_with_player || object.is_a<Pawn>() || object.is_a<PlayerController>() ||
           object.is_a<PlayerState>();
}

}  // namespace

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
    const ClassInfo& info = object.type().info();
    if (const auto* actor = cast<Actor>(&object);
        actor != nullptr && actor->owning_connection() != nullptr && (info.is_saved_with_player || !info.is_saved))
        return actor->owning_connection();
    if (const auto* subsystem = cast<Subsystem>(&object); subsystem != nullptr && subsystem->holder() == nullptr)
        return nullptr;
    return is_made_again(object.type(), SaveView(object).origin()) ? object.outer() : nullptr;
}

void warn_of_lost_members(const Object& object) {
    const ClassInfo& info = object.type().info();
    if (!info.has_saved_properties && !info.has_saved_fields) return;
    // An instance of a `saved()` class may well be inside something that is not worth saving.
    const Object* lost = &object;
    while (!lost->type().info().is_saved && saved_outer_of(*lost) == lost->outer()) lost = lost->outer();
    if (saved_outer_of(*lost) != nullptr || lost->is_destroying() || is_engine_managed(lost->type()) ||
        is_for_a_player(*lost))
        return;
    const std::string& culprit = lost->type().class_name();
    const bool can_be_saved = is_made_again(lost->type(), Origin::opening);
    object.engine().parts().mistakes.report(
        info.name,
        "it has saved members, but no save brings back a " + culprit +
            (can_be_saved ? " that gameplay creates; add type.saved() to that class" : "; keep them in another class"));
}

}  // namespace sheaf::detail
