#include "smoothing/interpolated.hpp"

#include "property/dirty_bits.hpp"

#include <sheaf/core/world/actor.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace sheaf::detail {
namespace {

constexpr Seconds longest_extrapolation{0.2};
/// In this time an error falls to about a third, and after ten of them it is dropped.
constexpr Seconds fading_time{0.1};

/// The object that heads the channel decides how often all in it are sent.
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
    // Two updates' worth in all, as for any other actor.
    return 2 * std::max(0.0, std::ceil(clock.ticks_in(update_interval_) - 1e-6) - 1);
}

void Interpolated::forget_old(const ServerClock& clock) {
    track_.forget_before(clock.newest() - clock.ticks_in(ServerClock::history) - extra_delay(clock) - 3);
}

void Interpolated::record(const ServerClock& clock) {
    // As clients get it, so that a change too small to be sent counts as none.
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
    // A placed actor's channel opens when it first moves, but also when it comes back into view from anywhere.
    const bool has_just_started = clock.heard() - unwrap(marks.started, clock.heard()) <= 1;
    if (track_.is_empty() || (is_first && !has_just_started)) {
        error_ = Point(0);
        return track_.restart(clock.heard(), exact(), marks);
    }
    const Point before = at(clock, clock.view());
    const bool is_continuous = track_.receive(clock.heard(), exact(), marks);
    forget_old(clock);
    if (!is_led() && is_continuous && !clock.is_surprised())
        add_error(way_between(property_->format, at(clock, clock.view()), before));
}

Point Interpolated::at(const ServerClock& clock, double view) const {
    if (track_.is_empty()) return exact();
    return track_.at(view - extra_delay(clock), clock.is_estimate() ? clock.ticks_in(longest_extrapolation) : 0);
}

Point Interpolated::shown(const ServerClock& clock) const {
    if (lead_) return *lead_ + fading_error();
    // The authority and a replay have every tick, whatever the update rate.
    if (!clock.is_estimate()) return clock.share() < 1 ? at(clock, clock.view() + extra_delay(clock)) : exact();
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

void Interpolated::stop_leading() {
    if (std::exchange(lead_, std::nullopt)) error_ = Point(0);
}

void Interpolated::lead(double share) {
    lead_ = lead_ && share < 1 ? *lead_ + way_between(property_->format, *lead_, exact()) * share : exact();
}

void Interpolated::correct(Point before, bool is_jump) {
    if (!lead_) return;
    const Point shift = way_between(property_->format, before, exact());
    *lead_ += shift;
    if (is_jump)
        error_ = Point(0);
    else
        add_error(-shift);
}

}  // namespace sheaf::detail
