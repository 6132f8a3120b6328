#include "base/raise.hpp"

#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/local_player_access.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/gameplay/pawn.hpp>
#include <sheaf/core/world/connection.hpp>
#include <sheaf/core/world/engine.hpp>

#include <utility>

namespace sheaf {

void PlayerController::sheaf_describe(ClassBuilder<Self>& type) {
    type.replicated().relevance(Relevance::owner_only());
    type.property<&Self::sheaf_pawn_>("pawn").on_rep<&Self::sheaf_tell_changes>();
    type.property<&Self::sheaf_player_state_>("player_state");
    type.property<&Self::sheaf_login_number_>("login_number");
}

LocalPlayer* PlayerController::local_player() const {
    if (!is_locally_owned()) return nullptr;
    const Connection* connection = owning_connection();
    return detail::LocalPlayerAccess::find(*game_instance(), connection != nullptr
                                                                 ? detail::ConnectionAccess::login_number(*connection)
                                                                 : sheaf_login_number_.get());
}

Object* PlayerController::sheaf_pawn_object() const {
    return sheaf_pawn_.get().get();
}

void PlayerController::possess(Pawn& new_pawn) {
    if (!has_authority()) detail::raise<std::logic_error>("{} cannot possess a pawn: only the authority can", path());
    if (is_destroying() || new_pawn.is_destroying()) return;

    // Update all references before any event, so that no callback sees a partial change.
    PlayerController* rival = new_pawn.controller();
    Pawn* previous = pawn() == &new_pawn ? nullptr : sheaf_release_pawn();
    if (rival != nullptr && rival != this) rival->sheaf_release_pawn();
    sheaf_pawn_ = Ref(new_pawn);
    new_pawn.sheaf_controller_ = Ref(*this);
    new_pawn.sheaf_player_state_ = sheaf_player_state_;
    ++new_pawn.sheaf_restarts_;
    if (Connection* connection = owning_connection()) connection->set_view_target(&new_pawn);

    if (previous != nullptr) sheaf_disown(*previous);
    new_pawn.set_owner(this);
    if (previous != nullptr) previous->sheaf_tell_changes();
    if (rival != nullptr) rival->sheaf_tell_changes();
    new_pawn.sheaf_tell_changes();
    sheaf_tell_changes();
}

void PlayerController::unpossess() {
    if (!has_authority()) detail::raise<std::logic_error>("{} cannot give up its pawn: only the authority can", path());
    Pawn* previous = sheaf_release_pawn();
    if (previous == nullptr) return;
    sheaf_disown(*previous);
    previous->sheaf_tell_changes();
    sheaf_tell_changes();
}

void PlayerController::sheaf_disown(Pawn& previous) {
    // A pawn that is being destroyed keeps its owner, so that its last values and calls reach that player.
    if (!previous.is_destroying() && previous.owner() == this) previous.set_owner(nullptr);
}

Pawn* PlayerController::sheaf_release_pawn() {
    Pawn* previous = pawn();
    if (previous == nullptr) return nullptr;
    sheaf_pawn_ = nullptr;
    if (!previous->is_destroying()) {
        previous->sheaf_controller_ = nullptr;
        previous->sheaf_player_state_ = nullptr;
    }
    Connection* connection = owning_connection();
    if (connection != nullptr && connection->view_target() == previous) {
        location = previous->location;
        connection->set_view_target(this);
    }
    return previous;
}

void PlayerController::sheaf_life_begins() {
    ModularActor::sheaf_life_begins();
    sheaf_follow_player();
    sheaf_tell_changes();
}

void PlayerController::sheaf_life_ends(EndPlayReason reason) {
    ModularActor::sheaf_life_ends(reason);
    if (has_authority()) unpossess();
}

void PlayerController::on_ownership_changed() {
    sheaf_follow_player();
}

void PlayerController::sheaf_follow_player() {
    if (!sheaf_is_ready()) return;
    if (const Connection* owner = owning_connection()) {
        const std::uint32_t number = detail::ConnectionAccess::login_number(*owner);
        if (number != sheaf_login_number_.get()) sheaf_login_number_ = number;
    }
    // The controller of a secondary player who has left lasts until the authority has heard of that.
    const auto has_lost_player = [this] { return sheaf_login_number_.get() != 0 && local_player() == nullptr; };
    if (!is_locally_owned()) sheaf_player_ticks_.cancel();
    if (is_locally_owned() && !sheaf_player_ticks_.is_active()) {
        // Use a timer: `on_tick` belongs to the subclass, and a server should not tick remote players' controllers.
        sheaf_player_ticks_ =
            set_repeating_timer(Seconds(0), [this, has_lost_player, last = engine().time()]() mutable {
                const Seconds delta = engine().time() - std::exchange(last, engine().time());
                if (delta <= Seconds(0) || has_lost_player()) return;
                detail::run_callback(*this, "on_player_tick", [&] { on_player_tick(delta); });
                tell_components(&ControllerComponent::on_player_tick, delta);
            });
    }

    Connection* connection = owning_connection();
    if (connection != nullptr && pawn() != nullptr) connection->set_view_target(pawn());
    if ((connection != nullptr || (is_locally_owned() && !has_lost_player())) &&
        !std::exchange(sheaf_has_player_, true)) {
        detail::run_callback(*this, "on_player_received", [&] { on_player_received(); });
        tell_components(&ControllerComponent::sheaf_receive_player);
    }
}

void PlayerController::sheaf_tell_changes() {
    // If the pawn has not begun play, it calls this again when it does.
    if (!sheaf_is_ready() || (pawn() != nullptr && !pawn()->sheaf_has_begun())) return;
    const std::uint64_t serial = pawn() == nullptr ? 0 : detail::Lifecycle::serial(*pawn());
    if (std::exchange(sheaf_told_pawn_, serial) == serial) return;
    detail::run_callback(*this, "on_pawn_changed", [&] { on_pawn_changed(); });
    tell_components(&ControllerComponent::on_pawn_changed);
}

void ControllerComponent::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract().within<PlayerController>();
}

void ControllerComponent::sheaf_life_begins() {
    Component::sheaf_life_begins();
    if (is_playing() && controller()->has_player()) sheaf_receive_player();
}

void ControllerComponent::sheaf_receive_player() {
    if (!std::exchange(sheaf_has_player_, true))
        detail::run_callback(*this, "on_player_received", [&] { on_player_received(); });
}

}  // namespace sheaf
