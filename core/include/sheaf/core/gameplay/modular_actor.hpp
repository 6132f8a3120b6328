#pragma once

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/actor.hpp>

namespace sheaf {

/// An actor that is a receiver of the `ComponentManager`, whatever its subclasses override.
/// The components that were requested for it are there by its `on_begin_play`.
class ModularActor : public Actor {
    SHEAF_CLASS(ModularActor, Actor);

protected:
    /// Calls `event` on each component that is a playing `T`.
    template <class T, class... Parameters, class... Args>
    void tell_components(void (T::*event)(Parameters...), Args&&... args) {
        for (T* each : components<T>()) {
            if (each->is_playing())
                detail::run_callback(*each, "an event of its actor", [&] { (each->*event)(args...); });
        }
    }

private:
    friend class GameMode;
    friend class Pawn;
    friend class PlayerController;

    void sheaf_life_begins() override;
    void sheaf_life_ends(EndPlayReason reason) override;

    /// Whether it and its components have begun play, and it is not on its way out.
    bool sheaf_is_ready() const { return sheaf_ready_ && !is_destroying(); }

    bool sheaf_ready_ = false;
};

}  // namespace sheaf
