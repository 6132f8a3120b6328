#pragma once

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/world/actor.hpp>

namespace sheaf {

/// An actor that registers itself as a `ComponentManager` receiver, whichever callbacks its subclasses override.
/// The components that were requested for it are there by its `on_begin_play`.
class SHEAF_CORE_API ModularActor : public Actor {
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

    // For Sheaf's own subclasses.
    void sheaf_life_begins() override;
    void sheaf_life_ends(EndPlayReason reason) override;
    /// True from after its components begin play until the actor starts to end play.
    bool sheaf_has_begun() const { return sheaf_has_begun_; }
    bool sheaf_is_ready() const { return sheaf_has_begun_ && !is_destroying(); }

private:
    bool sheaf_has_begun_ = false;
};

}  // namespace sheaf
