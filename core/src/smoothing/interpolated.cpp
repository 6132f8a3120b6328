#include "smoothing/interpolated.hpp"

#include "world/engine_parts.hpp"

#include <sheaf/core/world/actor.hpp>

#include <algorithm>
#include <cmath>

namespace sheaf::detail {
namespace {

constexpr Seconds longest_extrapolation{0.2};
/// A value counts as moving for this long after its last change, if it goes on changing by less than its precision.
constexpr Seconds longest_creep{0.25};
constexpr Seconds attached_update_interval{0.5};

/// The actor or subsystem on whose channel the object is sent.
const Object& head_of(const Object& object) {
    const Object* head = &object;
    while (!head->is_a<Actor>() && head->outer() != nullptr && head->outer()->type().replicates()) head = head->outer();
    return *head;
}

double longest_delay_of(const Object& object, const ServerClock& clock) {
    const ClassInfo& info = head_of(object).type().info();
    Seconds interval = info.update_interval;
    for (const DistanceRate& band : info.distance_rates) interval = std::max(interval, Seconds(1 / band.hertz));
    return interval > Seconds(0) ? delay_for_updates(ticks_between_updates(interval, clock.interval())) : 0;
}

}  // namespace

double extra_delay_of(const Object& object, const ServerClock& clock, double by_distance) {
    const Seconds interval = head_of(object).type().info().update_interval;
    return std::max(by_distance,
                    interval > Seconds(0) ? delay_for_updates(ticks_between_updates(interval, clock.interval())) : 0);
}

double extra_delay_of(const Object& object, const ServerClock& clock) {
    const SmoothedState* head = NetView(head_of(object)).smoothed_state();
    return extra_delay_of(object, clock, head != nullptr ? head->delay.at(clock.view()) : 0);
}

Interpolated::Interpolated(Object& object, std::size_t index)
    : object_(&object),
      property_(&object.type().info().properties[index]),
      index_(index),
      marks_index_(object.type().info().find_member(motion_marks_name(*property_)) -
                   object.type().info().properties.data()),
      track_(property_->format) {
    if (const std::optional<double> tolerance = property_->extrapolation_tolerance)
        extrapolated_ = std::make_unique<Extrapolated>(property_->format, *tolerance);
}

void* Interpolated::marks_address() {
    return extrapolated_ ? static_cast<void*>(&extrapolated_->marks) : &marks_;
}

std::array<Lane, max_lanes> Interpolated::lanes_of_value() const {
    std::array<Lane, max_lanes> lanes{};
    property_->quantiser->quantise(address(), lanes.data());
    return lanes;
}

void Interpolated::forget_old(const ServerClock& clock) {
    const double oldest = clock.newest() - clock.history() - 1.5 * longest_delay_of(*object_, clock) - 3;
    extrapolated_ ? extrapolated_->forget_before(oldest) : track_.forget_before(oldest);
}

void Interpolated::note_teleport() {
    if (!object_->has_authority()) {
        has_teleported_ = true;
    } else if (extrapolated_) {
        extrapolated_->count_teleport();
    } else {
        ++marks_.teleports;
        mark_property_dirty(*object_, marks_index_);
    }
}

Point Interpolated::at(const ServerClock& clock, double moment) const {
    if (is_empty()) return exact();
    if (extrapolated_) return extrapolated_->curve().at(moment, clock);
    return track_.at(moment, clock.is_estimate() ? clock.ticks_in(longest_extrapolation) : 0,
                     clock.view() - clock.newest());
}

// On the authority

bool Interpolated::record(const ServerClock& clock, bool must_be_exact) {
    // Clients get the rounded value, so a change that is too small to be sent is none.
    const std::array<Lane, max_lanes> lanes = lanes_of_value();
    const Point rounded = point_of_lanes(*property_, lanes.data());
    const Point value = exact();
    const double tick = clock.newest();
    bool has_new_marks = false;
    if (extrapolated_) {
        has_new_marks = extrapolated_->record(clock, value, rounded, must_be_exact);
        if (has_new_marks) hold(lanes, tick);
    } else {
        const bool may_creep = !is_same_point(std::exchange(unrounded_, value), value) && !track_.is_empty() &&
                               tick - track_.last_tick() < clock.ticks_in(longest_creep);
        has_new_marks = track_.record(tick, rounded, may_creep, marks_);
        const bool is_due = has_new_marks || tick - held_at_ >= clock.ticks_in(attached_update_interval);
        if (is_derived_ && !property_->is_predicted && (is_due || held_.empty() || marks_.still > 0)) hold(lanes, tick);
    }
    if (has_new_marks) mark_property_dirty(*object_, marks_index_);
    forget_old(clock);
    return extrapolated_ ? extrapolated_->is_at_rest() : marks_.still == MotionMarks::at_rest;
}

void Interpolated::hold(std::span<const Lane> lanes, double tick) {
    held_at_ = tick;
    if (std::ranges::equal(held_, lanes)) return;
    held_.assign(lanes.begin(), lanes.end());
    mark_property_dirty(*object_, index_);
}

void Interpolated::set_attached(bool is_attached, bool is_derived) {
    is_attached_ = is_attached;
    is_derived_ = is_derived;
    if (is_derived || extrapolated_ || held_.empty()) return;
    held_.clear();
    mark_property_dirty(*object_, index_);
}

void Interpolated::release_held_value(const ServerClock& clock) {
    if (held_.empty()) return;
    const std::array<Lane, max_lanes> lanes = lanes_of_value();
    hold(lanes, clock.newest());
    if (extrapolated_ && extrapolated_->stop(clock, point_of_lanes(*property_, lanes.data())))
        mark_property_dirty(*object_, marks_index_);
}

Point Interpolated::seen_by(const Connection& viewer, const ServerClock& clock, double view) const {
    const NetDriver* driver = driver_of(*object_);
    if (viewer.is_local() || driver == nullptr) return at(clock, view);
    const double moment = view - extra_delay_of(*object_, clock, driver->delay_by_distance(*object_, viewer, view));
    if (!track_.is_empty()) {
        if (const auto updates = driver->updates_around(*object_, viewer, moment))
            return track_.between(updates->first, updates->second, moment);
    }
    return at(clock, moment);
}

// On a client

void Interpolated::restart(const ServerClock& clock, double tick) {
    extrapolated_ ? extrapolated_->restart(clock, exact()) : track_.restart(tick, exact(), marks_);
}

void Interpolated::seed(const ServerClock& clock) {
    if (is_empty()) restart(clock, 0);
}

void Interpolated::receive(ServerClock& clock, bool is_first) {
    // A placed actor's channel opens when it first moves, and then the old value is a valid start. It also opens when
    // the actor becomes relevant again, and then the old value is stale.
    const std::uint16_t started = extrapolated_ ? extrapolated_->marks.tick : marks_.started;
    const bool has_just_started = clock.received() - unwrap(started, clock.received()) <= 1;
    if (is_empty() || (is_first && (!has_just_started || source_ != Source::updates))) {
        if (source_ == Source::updates) fades_.clear();
        restart(clock, clock.received());
        return release(Source::stand_in, clock.round_trip());
    }

    const Point before = from_updates(clock);
    if (!extrapolated_) report_gap(clock);
    const bool is_continuous =
        extrapolated_ ? extrapolated_->receive(clock, exact()) : track_.receive(clock.received(), exact(), marks_);
    forget_old(clock);
    if (source_ == Source::updates && is_continuous && !clock.needs_reset())
        add_error(Fades::Cause::correction, offset_between(property_->format, from_updates(clock), before));
}

void Interpolated::report_gap(ServerClock& clock) const {
    if (!track_.is_moving() || marks_.still > 0 || is_attached_) return;
    const double gap = clock.received() - track_.last_tick() - extra_delay_of(*object_, clock);
    if (gap > 2) {
        // A value that creeps has gaps because it changes so seldom, and then by one step of its precision.
        std::array<Lane, max_lanes> before{};
        property_->type->with_temporary([&](void* value) {
            write_point(property_->format, track_.last_value(), value);
            property_->quantiser->quantise(value, before.data());
        });
        if (std::ranges::equal(before, lanes_of_value(), [](Lane a, Lane b) { return a - b + 1 <= 2; })) return;
    }
    clock.note_update_gap(std::max(gap, 1.0));
}

Point Interpolated::from_updates(const ServerClock& clock) const {
    // The authority and a replay have every tick, whatever the update rate.
    if (clock.is_estimate()) return at(clock, clock.view() - extra_delay_of(*object_, clock));
    if (extrapolated_ && object_->has_authority())
        return blend(property_->format, exact(), extrapolated_->value_before_tick(clock), 1 - clock.fraction());
    return clock.fraction() >= 1 && !extrapolated_ ? exact() : at(clock, clock.view());
}

Point Interpolated::undisturbed(const ServerClock& clock) const {
    if (source_ != Source::updates) return driven_;
    const bool is_off = clock.is_estimate() && !smoother_of(*object_).settings().is_interpolating();
    if (is_off) return extrapolated_ ? at(clock, clock.newest()) : exact();
    return from_updates(clock);
}

Point Interpolated::shown(const ServerClock& clock) const {
    const Point value = undisturbed(clock);
    const bool has_errors = !fades_.empty() && clock.is_estimate() &&
                            (source_ != Source::updates || smoother_of(*object_).settings().is_interpolating());
    return has_errors ? moved(property_->format, value, fades_.at(object_->engine().time())) : value;
}

void Interpolated::add_error(Fades::Cause cause, Offset error, Seconds time_constant) {
    if (error != Offset(0)) fades_.add(cause, error, time_constant, object_->engine().time());
}

void Interpolated::drive(Source source, Point value, Seconds handover) {
    if (source < source_) return;
    if (source != source_ && !is_empty()) {
        const Offset error = offset_between(property_->format, value, undisturbed(smoother_of(*object_).clock()));
        add_error(Fades::Cause::handover, error, std::max(handover, Fades::usual_time));
    }
    source_ = source;
    driven_ = value;
}

void Interpolated::release(Source source, Seconds handover) {
    if (source != source_) return;
    const ServerClock& clock = smoother_of(*object_).clock();
    source_ = Source::updates;
    // The updates of an attached value are too few to draw from.
    if (source == Source::attachment && !extrapolated_ && !property_->is_predicted) restart(clock, clock.newest());
    add_error(Fades::Cause::handover, offset_between(property_->format, undisturbed(clock), driven_),
              std::max(handover, Fades::usual_time));
}

}  // namespace sheaf::detail
