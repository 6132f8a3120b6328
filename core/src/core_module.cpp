#include "world/engine_parts.hpp"

#include <sheaf/core/world/game_instance.hpp>

namespace sheaf::detail {

ModuleDefinition core_module() {
    return {
        "sheaf", [](ModuleBuilder& builder) {
            builder.add<Object, Class, Package, Engine, Editor, GameInstance, Connection, LocalPlayer, World, Level>();
            builder.add<Tickable, Playable, Actor, Component>();
            builder.add<Subsystem, GameSubsystem, EngineSubsystem, EditorSubsystem, GameInstanceSubsystem,
                        WorldSubsystem, LocalPlayerSubsystem>();
        }};
}

}  // namespace sheaf::detail
