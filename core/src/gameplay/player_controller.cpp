#include "base/raise.hpp"

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/gameplay/pawn.hpp>
#include <sheaf/core/world/connection.hpp>
#include <sheaf/core/world/engine.hpp>

#include <utility>

namespace sheaf {

void PlayerController::describe(ClassBuilder<Self>& type) {
    type.replicated().relevance(Relevance::owner_only());
    type.property<&Self::pawn_>("pawn").on_rep<&Self::tell_changes>();
    type.property<&Self::player_state_>("player_state");
}

Object* PlayerController::pawn_object() const {
    return pawn_.get().get();
}

void PlayerController::possess(Pawn& new_pawn) {
    if (!has_authority()) detail::raise<std::logic_error>("{} cannot possess a pawn: only the authority can", path());
    if (is_destroying() || new_pawn.is_destroying()) return;

    // All links are made before any event, so that no callback sees half a change.
    PlayerController* rival = new_pawn.controller();
    Pawn* previous = pawn() == &new_pawn ? nullptr : release_pawn();
    if (rival != nullptr && rival != this) rival->release_pawn();
    pawn_ = Ref(new_pawn);
    new_pawn.controller_ = Ref(*this);
    new_pawn.player_state_ = player_state_;
    ++new_pawn.restarts_;
    if (Connection* connection = owning_connection()) connection->set_view_target(&new_pawn);

    if (previous != nullptr) disown(*previous);
    new_pawn.set_owner(this);
    if (previous != nullptr) previous->tell_changes();
    if (rival != nullptr) rival->tell_changes();
    new_pawn.tell_changes();
    tell_changes();
}

void PlayerController::unpossess() {
    if (!has_authority()) detail::raise<std::logic_error>("{} cannot give up its pawn: only the authority can", path());
    Pawn* previous = release_pawn();
    if (previous == nullptr) return;
    disown(*previous);
    previous->tell_changes();
    tell_changes();
}

void PlayerController::disown(Pawn& previous) {
    // A dying pawn keeps its owner, so that its last values and calls reach that player.
    if (!previous.is_destroying() && previous.owner() == this) previous.set_owner(nullptr);
}

Pawn* PlayerController::release_pawn() {
    Pawn* previous = pawn();
    if (previous == nullptr) return nullptr;
    pawn_ = nullptr;
    if (!previous->is_destroying()) {
        previous->controller_ = nullptr;
        previous->player_state_ = nullptr;
    }
    Connection* connection = owning_connection();
    if (connection != nullptr && connection->view_target() == previous) {
        location = previous->location;
        connection->set_view_target(this);
    }
    return previous;
}

void PlayerController::life_begins() {
    ModularActor::life_begins();
    follow_player();
    tell_changes();
}

void PlayerController::life_ends(EndPlayReason reason) {
    ModularActor::life_ends(reason);
    if (has_authority()) unpossess();
}

void PlayerController::on_ownership_changed() {
    follow_player();
}

void PlayerController::follow_player() {
    if (!is_ready()) return;
    if (!is_locally_owned()) player_ticks_.cancel();
    if (is_locally_owned() && !player_ticks_.is_active()) {
        // A timer, not `on_tick`, which stays the subclass's own and costs a server nothing for remote players.
        player_ticks_ = set_repeating_timer(Seconds(0), [this, last = engine().time()]() mutable {
            const Seconds delta = engine().time() - std::exchange(last, engine().time());
            if (delta <= Seconds(0)) return;
            detail::run_callback(*this, "on_player_tick", [&] { on_player_tick(delta); });
            tell_components(&ControllerComponent::on_player_tick, delta);
        });
    }

    Connection* connection = owning_connection();
    if (connection != nullptr && pawn() != nullptr) connection->set_view_target(pawn());
    if ((connection != nullptr || is_locally_owned()) && !std::exchange(has_player_, true)) {
        detail::run_callback(*this, "on_player_received", [&] { on_player_received(); });
        tell_components(&ControllerComponent::receive_player);
    }
}

void PlayerController::tell_changes() {
    // A pawn that has yet to begin play calls this when it has.
    if (!is_ready() || (pawn() != nullptr && !pawn()->ready_)) return;
    const std::uint64_t serial = pawn() == nullptr ? 0 : detail::state_of(*pawn()).serial;
    if (std::exchange(told_pawn_, serial) == serial) return;
    detail::run_callback(*this, "on_pawn_changed", [&] { on_pawn_changed(); });
    tell_components(&ControllerComponent::on_pawn_changed);
}

void ControllerComponent::describe(ClassBuilder<Self>& type) {
    type.abstract().within<PlayerController>();
}

void ControllerComponent::life_begins() {
    Component::life_begins();
    if (is_playing() && controller()->has_player()) receive_player();
}

void ControllerComponent::receive_player() {
    if (!std::exchange(has_player_, true))
        detail::run_callback(*this, "on_player_received", [&] { on_player_received(); });
}

}  // namespace sheaf
