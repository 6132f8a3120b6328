#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/object/tickable.hpp>

#include <cmath>

namespace sheaf {

void Tickable::describe(ClassBuilder<Self>& type) {
    type.abstract();
}

void Tickable::set_tick_interval(std::optional<Seconds> interval) {
    if (interval && (std::isnan(interval->count()) || interval->count() < 0)) {
        detail::raise("a tick interval must not be negative, but is {} s", interval->count());
    }
    const bool is_running = detail::state_of(*this).started;
    const bool begins_ticking = is_running && !tick_interval();
    own_interval_ = interval;
    has_own_interval_ = true;
    if (begins_ticking) restart_ticking();
}

std::optional<Seconds> Tickable::tick_interval() const {
    return has_own_interval_ ? own_interval_ : type().info().tick_interval;
}

void Tickable::request_ticks() {
    if (!std::exchange(listed_, true)) engine().parts().ticks.add(*this, detail::TickList::Target::object);
}

void Tickable::restart_ticking() {
    last_tick_ = engine().time();
    if (tick_interval()) request_ticks();
}

void Tickable::tick_if_due() {
    const std::optional<Seconds> interval = tick_interval();
    const Seconds now = engine().time();
    const Seconds delta = now - last_tick_;
    if (!interval || delta <= Seconds(0) || delta + detail::time_tolerance < *interval) return;
    last_tick_ = now;
    detail::run_callback(*this, "on_tick", [&] { on_tick(delta); });
}

}  // namespace sheaf
