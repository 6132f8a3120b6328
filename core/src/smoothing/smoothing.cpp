// The entry points of the `Smoother`, for games and for replication.

#include "base/raise.hpp"
#include "base/same_type.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/world/actor.hpp>

#include <algorithm>

namespace sheaf {

Seconds Smoothing::view_time() const {
    return smoother_.engine().parts().time_origin + smoother_.clock().interval() * smoother_.view();
}

namespace {

Seconds longest_rewind(const detail::ServerClock& clock) {
    return clock.history() > clock.ticks_in(Seconds(1)) ? std::min(clock.interval() * clock.history(), Seconds(2))
                                                        : Seconds(1);
}

}  // namespace

void Smoothing::set_max_rewind(Seconds limit) {
    const Seconds longest = longest_rewind(smoother_.clock());
    if (!(limit.count() >= 0 && limit <= longest))
        detail::raise("the longest rewind must be from 0 to {:g} s, but is {} s", longest.count(), limit.count());
    max_rewind_ = limit;
}

Seconds Smoothing::max_rewind() const {
    return max_rewind_.value_or(longest_rewind(smoother_.clock()));
}

void Smoothing::set_time_since_tick(Seconds elapsed) {
    const double fraction = smoother_.clock().ticks_in(elapsed);
    smoother_.clock().set_fraction(fraction > 0 ? std::min(fraction, 1.0) : 0);
    if (smoother_.is_client()) smoother_.attachments().draw();
}

namespace detail {

void set_server_tick_interval(Engine& engine, Seconds interval) {
    smoother_of(engine).clock().set_interval(interval);
}

void set_round_trip(Engine& engine, Seconds round_trip) {
    smoother_of(engine).clock().set_round_trip(round_trip);
}

void set_time_origin(Engine& engine, Seconds origin) {
    engine.parts().time_origin = origin;
}

Seconds time_origin(const Engine& engine) {
    return engine.parts().time_origin;
}

void hear_server_tick(Engine& engine, std::uint64_t tick) {
    smoother_of(engine).clock().receive_tick(static_cast<double>(tick));
}

void play_recorded_tick(Engine& engine, std::uint64_t tick) {
    smoother_of(engine).clock().set_tick(static_cast<double>(tick));
}

void sample_received(Object& object, bool is_first) {
    SmoothedState& state = smoothed_state_of(object);
    if (is_first) state.delay = {};
    for (Interpolated& each : state.interpolated) each.receive(smoother_of(object).clock(), is_first);
}

double received_tick(const Engine& engine) {
    return smoother_of(engine).clock().received();
}

bool is_drawn_before(const Object& object, double tick) {
    Smoother& smoother = smoother_of(object);
    const ServerClock& clock = smoother.clock();
    const Actor* actor = actor_around(object);
    if (!clock.is_estimate() || !smoother.settings().is_interpolating() || (actor != nullptr && actor->is_simulated()))
        return false;
    return clock.view() - extra_delay_of(object, clock) < tick;
}

Seconds server_tick_interval(const Engine& engine) {
    return smoother_of(engine).clock().interval();
}

const Lane* held_lanes(const Object& object, std::size_t property) {
    if (NetView(object).has_begun_stopping()) return nullptr;
    for (const Interpolated& each : smoothed_state_of(object).interpolated) {
        if (each.index() == property) return each.held_lanes();
    }
    return nullptr;
}

void release_held_values(Engine& engine) {
    smoother_of(engine).release_held_values();
}

}  // namespace detail
}  // namespace sheaf
