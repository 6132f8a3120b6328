#include "smoothing/interpolated.hpp"

#include "world/engine_parts.hpp"

#include <sheaf/core/world/actor.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace sheaf::detail {
namespace {

constexpr Seconds longest_extrapolation{0.2};
/// The time constant of the exponential decay of a visual error. After ten times this, the error is dropped.
constexpr Seconds fading_time{0.1};

/// The update interval of the actor or subsystem on whose channel the object is sent.
Seconds update_interval_of(const Object& object) {
    const Object* head = &object;
    while (!head->is_a<Actor>() && head->outer() != nullptr && head->outer()->type().replicates()) head = head->outer();
    return head->type().info().update_interval;
}

}  // namespace

Interpolated::Interpolated(Object& object, std::size_t index)
    : object_(&object),
      property_(&object.type().info().properties[index]),
      index_(index),
      marks_index_(object.type().info().find_member(motion_marks_name(*property_)) -
                   object.type().info().properties.data()),
      update_interval_(update_interval_of(object)),
      track_(property_->format) {}

double Interpolated::extra_delay(const ServerClock& clock) const {
    // With the view's own two ticks, this makes a delay of two update intervals.
    return 2 * std::max(0.0, std::ceil(clock.ticks_in(update_interval_) - 1e-6) - 1);
}

void Interpolated::forget_old(const ServerClock& clock) {
    track_.forget_before(clock.newest() - clock.ticks_in(ServerClock::history) - extra_delay(clock) - 3);
}

void Interpolated::record(const ServerClock& clock) {
    // Record the quantised value, so that a change too small to be sent is ignored.
    std::array<Lane, max_lanes> lanes{};
    property_->quantiser->quantise(address(), lanes.data());
    property_->type->with_temporary([&](void* rounded) {
        property_->quantiser->restore(lanes.data(), rounded);
        if (track_.record(clock.newest(), read_point(property_->format, rounded), marks))
            mark_property_dirty(*object_, marks_index_);
    });
    forget_old(clock);
}

void Interpolated::count_teleport() {
    ++marks.teleports;
    mark_property_dirty(*object_, marks_index_);
}

void Interpolated::seed() {
    if (track_.is_empty()) track_.restart(0, exact(), marks);
}

void Interpolated::receive(const ServerClock& clock, bool is_first) {
    // A placed actor's channel opens when it first moves, and then the old value is a valid start. It also opens when
    // the actor becomes relevant again, and then the old value is stale.
    const bool has_just_started = clock.received() - unwrap(marks.started, clock.received()) <= 1;
    if (track_.is_empty() || (is_first && !has_just_started)) {
        error_ = Point(0);
        return track_.restart(clock.received(), exact(), marks);
    }
    const Point before = at(clock, clock.view());
    const bool is_continuous = track_.receive(clock.received(), exact(), marks);
    forget_old(clock);
    if (!is_predicting() && is_continuous && !clock.needs_reset())
        add_error(delta_between(property_->format, at(clock, clock.view()), before));
}

Point Interpolated::at(const ServerClock& clock, double view) const {
    if (track_.is_empty()) return exact();
    return track_.at(view - extra_delay(clock), clock.is_estimate() ? clock.ticks_in(longest_extrapolation) : 0);
}

Point Interpolated::shown(const ServerClock& clock) const {
    if (prediction_) return *prediction_ + fading_error();
    // The authority and a replay have every tick, whatever the update rate.
    if (!clock.is_estimate()) return clock.fraction() < 1 ? at(clock, clock.view() + extra_delay(clock)) : exact();
    return at(clock, clock.view()) + fading_error();
}

Point Interpolated::fading_error() const {
    const double age = (object_->engine().time() - error_time_) / fading_time;
    return age < 10 ? error_ * std::exp(-age) : Point(0);
}

void Interpolated::add_error(Point error) {
    if (error == Point(0)) return;
    error_ = fading_error() + error;
    error_time_ = object_->engine().time();
}

void Interpolated::stop_predicting() {
    if (std::exchange(prediction_, std::nullopt)) error_ = Point(0);
}

void Interpolated::move_prediction(double fraction) {
    prediction_ = prediction_ && fraction < 1
                      ? *prediction_ + delta_between(property_->format, *prediction_, exact()) * fraction
                      : exact();
}

void Interpolated::correct(Point before, bool is_jump) {
    if (!prediction_) return;
    const Point shift = delta_between(property_->format, before, exact());
    *prediction_ += shift;
    if (is_jump)
        error_ = Point(0);
    else
        add_error(-shift);
}

}  // namespace sheaf::detail
