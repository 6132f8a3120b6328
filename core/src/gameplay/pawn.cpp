#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/gameplay/pawn.hpp>
#include <sheaf/core/object/class_builder.hpp>

#include <utility>

namespace sheaf {

void Pawn::sheaf_describe(ClassBuilder<Self>& type) {
    type.replicated();
    type.property<&Self::sheaf_controller_>("controller").owner_only().on_rep<&Self::sheaf_tell_changes>();
    type.property<&Self::sheaf_player_state_>("player_state");
    type.property<&Self::sheaf_restarts_>("restarts").owner_only().on_rep<&Self::sheaf_tell_changes>();
}

bool Pawn::has_player() const {
    return controller() != nullptr && controller()->has_player() && player_state() != nullptr &&
           player_state()->is_playing();
}

void Pawn::sheaf_life_begins() {
    ModularActor::sheaf_life_begins();
    sheaf_tell_changes();
    if (PlayerController* current = controller()) current->sheaf_tell_changes();
}

void Pawn::sheaf_life_ends(EndPlayReason reason) {
    // Unpossess after end of play, so that `controller()` still works in `on_end_play`.
    ModularActor::sheaf_life_ends(reason);
    PlayerController* current = controller();
    if (has_authority() && current != nullptr && current->pawn() == this) current->unpossess();
}

// Compares with the last reported state, so local changes and replicated changes raise the same events.
void Pawn::sheaf_tell_changes() {
    if (!sheaf_is_ready()) return;
    const std::uint64_t serial = controller() == nullptr ? 0 : detail::Lifecycle::serial(*controller());
    const bool is_another = std::exchange(sheaf_told_controller_, serial) != serial;
    const bool has_restarted = std::exchange(sheaf_told_restarts_, sheaf_restarts_.get()) != sheaf_restarts_.get();
    if (is_another) {
        detail::run_callback(*this, "on_controller_changed", [&] { on_controller_changed(); });
        tell_components(&PawnComponent::on_controller_changed);
    }
    if ((is_another || has_restarted) && controller() != nullptr) {
        detail::run_callback(*this, "on_restarted", [&] { on_restarted(); });
        tell_components(&PawnComponent::on_restarted);
    }
}

void PawnComponent::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract().within<Pawn>();
}

}  // namespace sheaf
