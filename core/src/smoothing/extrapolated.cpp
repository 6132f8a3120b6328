#include "smoothing/extrapolated.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {
namespace {

/// A value that has not changed for this long gets its exact keyframe.
constexpr Seconds resting_time{0.1};

/// A resting value's keyframe may be older than its low bits can tell, and then its tick does not matter.
double tick_of(const CurveMarks& marks, const ServerClock& clock) {
    return std::min(unwrap(marks.tick, clock.received()), clock.received());
}

}  // namespace

bool Extrapolated::record(const ServerClock& clock, Point value, Point rounded, bool must_be_exact) {
    const Point previous = std::exchange(previous_, value);
    const double tick = clock.newest();
    older_ = curve_.is_empty() || has_teleported_ ? value : previous;
    if (curve_.is_empty() || has_teleported_) {
        fitter_.clear();
        fitter_.add(value);
        changed_at_ = tick;
        add_keyframe(clock, rounded, {});
        return true;
    }
    if (!is_same_point(value, previous)) changed_at_ = tick;
    if (is_exact_) {
        if (changed_at_ != tick) return false;
        is_exact_ = false;
        fitter_.clear();
        fitter_.add(previous);
    }
    fitter_.add(value);
    if (tick - changed_at_ >= std::max(2.0, clock.ticks_in(resting_time))) return stop(clock, rounded);

    // Beyond the property's range a keyframe can do no better than the rounded value.
    const Point target = distance_between(*format_, value, rounded) < tolerance_ / 2 ? value : rounded;
    const bool has_news = !is_same_point(rounded, curve_.last_value()) || !marks.is_at_rest();
    const double longest = clock.ticks_in(Curve::longest_keyframe);
    if (!has_news || (!must_be_exact && tick - curve_.last_tick() < longest &&
                      distance_between(*format_, curve_.at(tick, clock), target) <= tolerance_))
        return false;
    const bool is_clamped = is_same_point(rounded, curve_.last_value());
    add_keyframe(clock, rounded,
                 is_clamped ? CurveFitter::Rates() : fitter_.fit(*format_, tolerance_, must_be_exact ? 0 : longest));
    return true;
}

bool Extrapolated::stop(const ServerClock& clock, Point rounded) {
    if (curve_.is_empty()) return false;
    const bool has_news = has_teleported_ || !marks.is_at_rest() || !is_same_point(rounded, curve_.last_value());
    if (has_news) add_keyframe(clock, rounded, {});
    is_exact_ = true;
    return has_news;
}

void Extrapolated::add_keyframe(const ServerClock& clock, Point rounded, const CurveFitter::Rates& rates) {
    if (has_teleported_) ++marks.teleports;
    marks.tick = low_bits_of(clock.newest());
    curve_.set_rates(marks, rates.velocity, rates.acceleration);
    curve_.add(clock.newest(), rounded, marks, std::exchange(has_teleported_, false), clock);
    is_exact_ = false;
}

void Extrapolated::restart(const ServerClock& clock, Point value) {
    seen_ = marks;
    curve_.clear();
    curve_.add(tick_of(marks, clock), value, marks, true, clock);
}

bool Extrapolated::receive(const ServerClock& clock, Point value) {
    const CurveMarks before = std::exchange(seen_, marks);
    const bool is_jump = marks.teleports != before.teleports;
    if (marks != before)
        curve_.add(tick_of(marks, clock), value, marks, is_jump, clock);
    else if (!is_same_point(value, curve_.last_value()))
        // An object's last values have no marks of their own.
        curve_.add(clock.received(), value, {}, false, clock);
    return !is_jump;
}

}  // namespace sheaf::detail
