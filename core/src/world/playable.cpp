#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/object/class_builder.hpp>
#include <sheaf/core/subsystem/subsystem_collection.hpp>
#include <sheaf/core/world/actor.hpp>

namespace sheaf {

void Playable::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract();
}

void Playable::sheaf_begin_play() {
    sheaf_playing_ = true;
    sheaf_restart_ticking();
    detail::run_callback(*this, "on_begin_play", [&] { on_begin_play(); });
    // Initialise the collection now. `Lifecycle::start` would do it only after an actor's components have begun play.
    detail::Lifecycle::init_collection(*this);
}

void Playable::sheaf_end_play(EndPlayReason reason) {
    if (!sheaf_playing_) return;
    detail::run_callback(*this, "on_end_play", [&] { on_end_play(reason); });
    if (SubsystemCollection* collection = owned_collection()) collection->uninit();
    sheaf_playing_ = false;
}

void Component::sheaf_describe(ClassBuilder<Self>& type) {
    type.within<Actor>();
}

Actor& Component::actor() const {
    return static_cast<Actor&>(*outer());
}

void Component::sheaf_ensure_registered() {
    if (!is_destroying() && !std::exchange(sheaf_registered_, true))
        detail::run_callback(*this, "on_register", [&] { on_register(); });
}

void Component::sheaf_life_begins() {
    sheaf_ensure_registered();
    if (!is_destroying()) sheaf_begin_play();
}

void Component::sheaf_life_ends(EndPlayReason reason) {
    sheaf_end_play(reason);
    if (std::exchange(sheaf_registered_, false)) detail::run_callback(*this, "on_unregister", [&] { on_unregister(); });
}

}  // namespace sheaf
