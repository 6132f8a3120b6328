#include "feature/stock_actions.hpp"
#include "smoothing/attachment.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/content/level_check.hpp>
#include <sheaf/core/feature/feature_manager.hpp>
#include <sheaf/core/gameplay/game_mode.hpp>
#include <sheaf/core/world/game_instance.hpp>

namespace sheaf {

void ModuleBuilder::add_recipe(const detail::ClassRecipe& recipe) {
    recipes_.push_back(recipe);
}

ModuleDefinition detail::core_module() {
    return {
        "sheaf", [](ModuleBuilder& builder) {
            builder.add<Object, Class, Package, Engine, Editor, GameInstance, Connection, LocalPlayer, World, Level>();
            builder.add<Tickable, Playable, Actor, Component, detail::SheafAttachment>();
            builder.add<Subsystem, GameSubsystem, EngineSubsystem, EditorSubsystem, GameInstanceSubsystem,
                        WorldSubsystem, LocalPlayerSubsystem>();
            builder.add<LevelCheck, ComponentManager, FeatureManager>();
            builder.add<FeatureAction, detail::RequestAction, detail::AddComponent, detail::AddSubsystem>();
            builder.add<ModularActor, GameMode, GameState, PlayerController, PlayerState, Pawn>();
            builder
                .add<GameModeComponent, GameStateComponent, ControllerComponent, PlayerStateComponent, PawnComponent>();
        }};
}

}  // namespace sheaf
