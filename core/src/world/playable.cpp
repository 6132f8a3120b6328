#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/object/class_builder.hpp>
#include <sheaf/core/subsystem/subsystem_collection.hpp>
#include <sheaf/core/world/actor.hpp>

namespace sheaf {

void Playable::describe(ClassBuilder<Self>& type) {
    type.abstract();
}

void Playable::begin_play() {
    playing_ = true;
    restart_ticking();
    detail::run_callback(*this, "on_begin_play", [&] { on_begin_play(); });
    // `Lifecycle::start` would do this only after an actor's components have begun play.
    detail::Lifecycle::init_collection(*this);
}

void Playable::end_play(EndPlayReason reason) {
    if (!playing_) return;
    detail::run_callback(*this, "on_end_play", [&] { on_end_play(reason); });
    if (SubsystemCollection* collection = owned_collection()) collection->uninit();
    playing_ = false;
}

void Component::describe(ClassBuilder<Self>& type) {
    type.within<Actor>();
}

Actor& Component::actor() const {
    return static_cast<Actor&>(*outer());
}

void Component::ensure_registered() {
    if (!is_destroying() && !std::exchange(registered_, true))
        detail::run_callback(*this, "on_register", [&] { on_register(); });
}

void Component::life_begins() {
    ensure_registered();
    if (!is_destroying()) begin_play();
}

void Component::life_ends(EndPlayReason reason) {
    end_play(reason);
    if (std::exchange(registered_, false)) detail::run_callback(*this, "on_unregister", [&] { on_unregister(); });
}

}  // namespace sheaf
