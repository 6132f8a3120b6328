#include "smoothing/curve.hpp"

#include <glm/common.hpp>

#include <algorithm>
#include <ranges>

namespace sheaf::detail {
namespace {

/// The steps of the rates, in tolerances per tick. Rounding to each costs at most a quarter of one in 32 ticks.
constexpr double velocity_step = 1.0 / 64;
constexpr double acceleration_step = 1.0 / 1024;

constexpr Seconds blending_time{0.1};
/// How long after it is due a client still waits for the next keyframe, before the value stands still.
constexpr Seconds keyframe_grace{1};

glm::ivec3 round_rate(Offset steps) {
    constexpr double most = (1U << (CurveMarks::rate_bits - 1)) - 1;
    return {glm::round(glm::clamp(steps, -most, most))};
}

}  // namespace

void Curve::set_rates(CurveMarks& marks, Offset velocity, Offset acceleration) const {
    marks.velocity = round_rate(velocity / (tolerance_ * velocity_step));
    marks.acceleration = round_rate(acceleration / (tolerance_ * acceleration_step));
}

void Curve::add(double tick, Point value, const CurveMarks& marks, bool is_jump, const ServerClock& clock) {
    while (!is_empty() && last_tick() >= tick) keyframes_.pop_back();
    Keyframe next{tick, tick, value, Offset(marks.velocity) * (tolerance_ * velocity_step),
                  Offset(marks.acceleration) * (tolerance_ * acceleration_step)};
    if (!is_empty() && !is_jump) {
        next.start = std::max(tick - 1, last_tick());
        next.residual = offset_between(*format_, moved(*format_, value, next.offset_after(next.start - tick)),
                                       at(next.start, clock));
    }
    keyframes_.push_back(next);
}

void Curve::forget_before(double tick) {
    const auto later = std::ranges::upper_bound(keyframes_.begin() + 1, keyframes_.end(), tick, {}, &Keyframe::start);
    keyframes_.erase(keyframes_.begin(), later - 1);
}

Point Curve::at(double moment, const ServerClock& clock) const {
    const auto has_started = [&](const Keyframe& each) { return each.start <= moment; };
    const auto next = std::ranges::find_if(keyframes_ | std::views::reverse, has_started).base();
    const Keyframe& keyframe = next == keyframes_.begin() ? *next : *std::prev(next);
    const double time =
        std::clamp(moment, keyframe.start, keyframe.tick + clock.ticks_in(longest_keyframe + keyframe_grace));
    const double weight = 1 - (time - keyframe.start) / std::max(2.0, clock.ticks_in(blending_time));
    const Point point = moved(*format_, keyframe.value, keyframe.offset_after(time - keyframe.tick));
    return weight > 0 ? moved(*format_, point, keyframe.residual * weight) : point;
}

}  // namespace sheaf::detail
