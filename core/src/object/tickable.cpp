#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/object/tickable.hpp>

#include <cmath>

namespace sheaf {

void Tickable::sheaf_describe(ClassBuilder<Self>& type) {
    type.abstract();
}

void Tickable::set_tick_interval(std::optional<Seconds> interval) {
    if (interval && (std::isnan(interval->count()) || interval->count() < 0)) {
        detail::raise("a tick interval must not be negative, but is {} s", interval->count());
    }
    const bool is_running = detail::Lifecycle::stage(*this) == detail::LifeStage::started;
    const bool begins_ticking = is_running && !tick_interval();
    sheaf_own_interval_ = interval;
    sheaf_has_own_interval_ = true;
    if (begins_ticking) sheaf_restart_ticking();
}

std::optional<Seconds> Tickable::tick_interval() const {
    return sheaf_has_own_interval_ ? sheaf_own_interval_ : type().info().tick_interval;
}

void Tickable::sheaf_request_ticks() {
    if (std::exchange(sheaf_listed_, true)) return;
    engine().parts().ticks.add(*this, detail::TickList::Target::object, [](Object& object) {
        auto& self = static_cast<Tickable&>(object);
        self.sheaf_tick_if_due();
        self.sheaf_listed_ = self.tick_interval().has_value();
        return self.sheaf_listed_;
    });
}

void Tickable::sheaf_restart_ticking() {
    sheaf_last_tick_ = engine().time();
    if (tick_interval()) sheaf_request_ticks();
}

void Tickable::sheaf_tick_if_due() {
    const std::optional<Seconds> interval = tick_interval();
    const Seconds now = engine().time();
    const Seconds delta = now - sheaf_last_tick_;
    if (!interval || delta <= Seconds(0) || delta + detail::time_tolerance < *interval) return;
    sheaf_last_tick_ = now;
    detail::run_callback(*this, "on_tick", [&] { on_tick(delta); });
}

}  // namespace sheaf
