#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/gameplay/game_mode.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <utility>

namespace sheaf {
namespace {

/// Spawns what one of the mode's fields names, or nothing if that is empty.
template <class T>
T* spawn_chosen(const GameMode& mode, const SubclassOf<T>& chosen, Actor* owner,
                const std::function<void(T&)>& initialise) {
    if (!chosen) return nullptr;
    const Class* type = mode.engine().find_class(chosen.name());
    if (type == nullptr || !type->derives_from<T>()) {
        detail::raise("{}: {} is not a {} class of any loaded module; add it", mode.type().class_name(), chosen.name(),
                      T::class_key.name);
    }
    return &static_cast<T&>(
        mode.world()->spawn(*type, owner, [&](Actor& actor) { initialise(static_cast<T&>(actor)); }));
}

/// The player's actor of that kind that has come along from the last world, or null.
template <class T>
T* find_survivor(const Connection& connection) {
    for (Actor* each : detail::GameAccess::actors_owned_by(connection)) {
        if (!each->is_a<T>() || !each->type().info().survives_travel || each->is_destroying()) continue;
        // The player may own other pawns than the one that they played, such as a pet.
        const std::vector<detail::AnchorPtr>& played = connection.engine().parts().surviving_pawns;
        if (!each->is_a<Pawn>() || std::ranges::count(played, each, &detail::AnchorPtr::object) > 0)
            return static_cast<T*>(each);
    }
    return nullptr;
}

}  // namespace

GameMode::GameMode() = default;
GameMode::~GameMode() = default;

void GameMode::sheaf_describe(ClassBuilder<Self>& type) {
    type.server_only();
    type.field<&Self::game_state_class>("game_state_class");
    type.field<&Self::controller_class>("controller_class");
    type.field<&Self::player_state_class>("player_state_class");
    type.field<&Self::pawn_class>("pawn_class");
}

void GameMode::sheaf_life_begins() {
    // A file with a game mode can be played by itself or be added to a world, whose own mode keeps the players.
    if (cast<Level>(outer())->is_added()) return ModularActor::sheaf_life_begins();

    sheaf_game_state_ = world()->find_actor<GameState>();
    if (!sheaf_game_state_)
        spawn_chosen<GameState>(*this, game_state_class, nullptr, [&](GameState& state) { sheaf_game_state_ = state; });
    // One that is restored begins before the mode, as it did when it was spawned.
    if (sheaf_game_state_ && sheaf_game_state_->is_restored() && !sheaf_game_state_->is_placed())
        detail::Lifecycle::start(*sheaf_game_state_);
    // The players do not log in again at a reload.
    for (PlayerController* each :
         engine().is_reloading() ? world()->actors<PlayerController>() : std::vector<PlayerController*>()) {
        if (each->owning_connection() != nullptr) sheaf_controllers_.try_emplace(each->owning_connection()->id(), each);
    }
    ModularActor::sheaf_life_begins();

    // A placed game mode admits players only after the rest of the level has begun play.
    if (is_placed())
        game_instance()->world_opened.subscribe(*this, [this](World&) { sheaf_admit_players(); });
    else
        sheaf_admit_players();
}

void GameMode::sheaf_admit_players() {
    GameInstance& game = *game_instance();
    game.login_requested.subscribe(*this, [this](LoginRequest& request) {
        detail::run_callback(*this, "on_login_request", [&] { on_login_request(request); });
        tell_components(&GameModeComponent::on_login_request, request);
    });
    game.logged_in.subscribe(*this, [this](Connection& connection) { sheaf_log_in(connection); });
    game.logging_out.subscribe(*this, [this](Connection& connection) { sheaf_log_out(connection); });
    for (Connection* connection : game.connections()) {
        detail::run_callback(*this, "logging a player in", [&] { sheaf_log_in(*connection); });
    }
}

void GameMode::sheaf_log_in(Connection& connection) {
    if (is_destroying() || connection.is_destroying() || sheaf_controllers_.contains(connection.id())) return;
    const detail::OriginScope login(engine(), detail::Origin::setup);
    auto* kept_controller = find_survivor<PlayerController>(connection);
    auto* kept_state = find_survivor<PlayerState>(connection);
    const auto set_up_controller = [&](PlayerController& controller) {
        sheaf_controllers_[connection.id()] = controller;
        controller.set_owning_connection(&connection);
        controller.location = location;
        connection.set_view_target(controller.pawn() != nullptr ? static_cast<Actor*>(controller.pawn()) : &controller);
        const auto set_up_state = [&](PlayerState& state) {
            state.player_name = connection.player_name();
            state.player_id = connection.id();
            controller.sheaf_player_state_ = Ref(state);
        };
        if (kept_state == nullptr)
            return static_cast<void>(spawn_chosen<PlayerState>(*this, player_state_class, &controller, set_up_state));
        kept_state->set_owner(&controller);
        kept_state->set_owning_connection(nullptr);
        controller.sheaf_player_state_ = Ref(kept_state);
    };
    const auto chosen = controller_class ? controller_class : SubclassOf<PlayerController>("PlayerController");
    if (kept_controller != nullptr) set_up_controller(*kept_controller);
    PlayerController& controller = kept_controller != nullptr
                                       ? *kept_controller
                                       : *spawn_chosen<PlayerController>(*this, chosen, nullptr, set_up_controller);
    sheaf_arriving_pawn_ = find_survivor<Pawn>(connection);
    detail::run_callback(*this, "on_login", [&] { on_login(controller); });
    sheaf_arriving_pawn_ = nullptr;
    tell_components(&GameModeComponent::on_login, controller);
}

void GameMode::sheaf_log_out(Connection& connection) {
    PlayerController* controller = controller_of(connection);
    if (controller != nullptr) {
        detail::run_callback(*this, "on_logout", [&] { on_logout(*controller); });
        tell_components(&GameModeComponent::on_logout, *controller);
        for (Actor* actor : std::initializer_list<Actor*>{controller->pawn(), controller->player_state(), controller}) {
            if (actor != nullptr) actor->destroy();
        }
    }
    sheaf_controllers_.erase(connection.id());
}

std::vector<PlayerController*> GameMode::controllers() const {
    std::vector<PlayerController*> present;
    for (const auto& [id, controller] : sheaf_controllers_) {
        if (controller) present.push_back(controller.get());
    }
    return present;
}

PlayerController* GameMode::controller_of(const Connection& connection) const {
    const auto entry = sheaf_controllers_.find(connection.id());
    return entry == sheaf_controllers_.end() ? nullptr : entry->second.get();
}

Pawn* GameMode::restart_player(PlayerController& controller) {
    if (is_destroying() || controller.is_destroying()) return nullptr;
    if (sheaf_arriving_pawn_ && sheaf_arriving_pawn_->owning_connection() == controller.owning_connection()) {
        Pawn& pawn = *std::exchange(sheaf_arriving_pawn_, nullptr);
        pawn.location.teleport(location);
        pawn.rotation.teleport(rotation);
        controller.possess(pawn);
        pawn.set_owning_connection(nullptr);
        prepare_pawn(pawn, controller);
        return &pawn;
    }
    if (Pawn* old = controller.pawn()) old->destroy();
    return spawn_chosen<Pawn>(*this, pawn_class, &controller, [&](Pawn& pawn) {
        pawn.location = location;
        pawn.rotation = rotation;
        controller.possess(pawn);
        prepare_pawn(pawn, controller);
    });
}

void GameModeComponent::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract().server_only().within<GameMode>();
}

}  // namespace sheaf
