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

void Smoothing::set_max_rewind(Seconds limit) {
    if (!(limit.count() >= 0 && limit <= detail::ServerClock::history))
        detail::raise("the longest rewind must be from 0 to 1 s, but is {} s", limit.count());
    max_rewind_ = limit;
}

void Smoothing::set_time_since_tick(Seconds elapsed) {
    const double fraction = smoother_.clock().ticks_in(elapsed);
    smoother_.clock().set_fraction(fraction > 0 ? std::min(fraction, 1.0) : 0);
}

namespace detail {

void hold_input(Actor& actor, const std::type_info& type, AnyInput input) {
    const std::optional<InputStep>& step = actor.type().info().input;
    if (!step || !is_same_type(*step->type, type) || !NetView(actor).is_smoothed())
        raise<std::logic_error>("{}: describe() lists no input() of that type", actor.type().class_name());
    smoother_of(actor).hold(smoothed_state_of(actor), std::move(input));
}

void receive_input(Object& actor, std::uint8_t epoch, StampedInput input) {
    smoother_of(actor).receive(smoothed_state_of(actor), epoch, std::move(input));
}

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
    for (Interpolated& each : smoothed_state_of(object).interpolated)
        each.receive(smoother_of(object).clock(), is_first);
}

}  // namespace detail
}  // namespace sheaf
