// The ways into the `Smoother`: from a game, and from the network.

#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/world/actor.hpp>

#include <algorithm>

namespace sheaf {

Seconds Smoothing::view_time() const {
    return smoother_.clock().interval() * smoother_.view();
}

void Smoothing::set_max_rewind(Seconds limit) {
    if (!(limit.count() >= 0 && limit <= detail::ServerClock::history))
        detail::raise("the longest rewind must be from 0 to 1 s, but is {} s", limit.count());
    max_rewind_ = limit;
}

void Smoothing::set_time_since_tick(Seconds elapsed) {
    const double share = smoother_.clock().ticks_in(elapsed);
    smoother_.clock().set_share(share > 0 ? std::min(share, 1.0) : 0);
}

namespace detail {
namespace {

Smoother& smoother_of(const Object& object) {
    return object.engine().parts().smoother;
}

const Property& described_as(const Object* object, std::size_t index) {
    if (object == nullptr) throw std::logic_error("only a member that describe() lists is smoothed or predicted");
    return object->type().info().properties[index];
}

Interpolated& interpolated_at(Object* object, std::size_t index) {
    const Property& property = described_as(object, index);
    if (!property.is_interpolated())
        raise<std::logic_error>("{}.{} is not interpolated()", object->type().class_name(), property.name);
    return *smoothed_state_of(*object).find_interpolated(property.address(*object));
}

}  // namespace

void PropertySlot::read_smoothed(void* value) const {
    const Interpolated& interpolated = interpolated_at(owner(), index());
    Smoother& smoother = smoother_of(*owner());
    if (owner()->engine().net_mode() == NetMode::client) {
        const bool follows_server = !owner()->has_authority() && owner()->is_replicated();
        if (!follows_server || (!interpolated.is_led() && !smoother.settings().is_interpolating())) return;
    }
    write_point(interpolated.property().format, interpolated.shown(smoother.clock()), value);
}

void PropertySlot::read_predicted(void* value) const {
    const Property& property = described_as(owner(), index());
    if (!property.is_predicted)
        raise<std::logic_error>("{}.{} is not predicted()", owner()->type().class_name(), property.name);
    if (!state_of(*owner()).smoothed) return;
    if (const auto& predictor = smoothed_state_of(*owner()).predictor) predictor->read(property, value);
}

void PropertySlot::read_as_seen_by(const Connection& viewer, void* value) const {
    const Interpolated& interpolated = interpolated_at(owner(), index());
    const Property& property = interpolated.property();
    if (owner()->engine().net_mode() == NetMode::client)
        raise<std::logic_error>("{}.{}: only the authority knows what a player saw", owner()->path(), property.name);
    // A player sees their own actor ahead, where this input takes it.
    if (property.is_predicted && smoothed_state_of(*owner()).owner_id == viewer.id()) return;
    Smoother& smoother = smoother_of(*owner());
    write_point(property.format, interpolated.at(smoother.clock(), smoother.view_of(viewer)), value);
}

void PropertySlot::note_teleport() {
    Object* object = owner();
    if (object == nullptr || !described_as(object, index()).is_interpolated()) return;
    Interpolated& interpolated = interpolated_at(object, index());
    if (object->has_authority())
        interpolated.count_teleport();
    else
        interpolated.has_jumped = true;
}

void hold_input(Actor& actor, const std::type_info& type, AnyInput input) {
    const std::optional<InputStep>& step = actor.type().info().input;
    if (!step || *step->type != type || !state_of(actor).smoothed)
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

void hear_server_tick(Engine& engine, std::uint64_t tick) {
    smoother_of(engine).clock().hear(static_cast<double>(tick));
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
