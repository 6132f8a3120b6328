#include "smoothing/track.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <ranges>
#include <utility>

namespace sheaf::detail {

void Track::restart(double tick, Point value, const MotionMarks& marks) {
    samples_.assign(1, {tick, value});
    seen_ = marks;
}

void Track::add(double left, double arrived, Point value, bool is_jump) {
    assert(!samples_.empty());
    Sample& last = samples_.back();
    if (arrived <= last.tick) {
        last = {last.tick, value, is_jump || last.is_jump};
        return;
    }
    if (left > last.tick && left < arrived) samples_.push_back({left, last.value});
    samples_.push_back({arrived, value, is_jump});
}

bool Track::record(double tick, Point value, MotionMarks& marks) {
    if (is_empty()) restart(tick, value, marks);
    if (!is_same_point(value, samples_.back().value)) {
        if (marks.still > 0) marks.started = low_bits_of(tick - 1);
        marks.still = 0;
        add(tick - 1, tick, value, marks.teleports != seen_.teleports);
    } else if (marks.still < MotionMarks::at_rest) {
        if (marks.still == 0) marks.stopped = low_bits_of(tick - 1);
        ++marks.still;
    }
    return std::exchange(seen_, marks) != marks;
}

bool Track::receive(double tick, Point value, const MotionMarks& marks) {
    const MotionMarks before = std::exchange(seen_, marks);
    const bool is_jump = marks.teleports != before.teleports;
    const double last = samples_.back().tick;
    if (marks.still > 0 && is_same_point(value, samples_.back().value)) return !is_jump;

    // Ignore marks older than the last sample. They occur when the value was written while no game time passed.
    const double stopped = unwrap(marks.stopped, tick);
    const double arrived = marks.still > 0 && stopped > last && stopped < tick ? stopped : tick;
    const double started = unwrap(marks.started, tick);
    const double left = started >= last && started < arrived ? started : arrived - 1;
    add(before.still > 0 ? left : last, arrived, value, is_jump);
    return !is_jump;
}

void Track::forget_before(double tick) {
    // Old samples go only to make room for the next two, and only if that frees a quarter of the space.
    if (samples_.size() + 2 <= samples_.capacity() || samples_.size() <= 2) return;
    const auto last_old =
        std::ranges::upper_bound(samples_.begin() + 1, samples_.end() - 1, tick, {}, &Sample::tick) - 1;
    if (static_cast<std::size_t>(last_old - samples_.begin()) * 4 >= samples_.size())
        samples_.erase(samples_.begin(), last_old);
}

Point Track::at(double moment, double reach) const {
    const auto blend = [&](const Sample& from, const Sample& to, double when) {
        return from.value +
               delta_between(*format_, from.value, to.value) * ((when - from.tick) / (to.tick - from.tick));
    };
    // The moment is nearly always among the last few samples, so this touches less memory than a binary search.
    const auto is_past = [&](const Sample& each) { return !(moment < each.tick); };
    const auto next = std::ranges::find_if(samples_ | std::views::reverse, is_past).base();
    if (next == samples_.begin()) return next->value;
    const Sample& last = *std::prev(next);
    if (next != samples_.end()) return next->is_jump ? last.value : blend(last, *next, moment);

    const double ahead = reach - std::abs(moment - last.tick - reach);
    if (ahead <= 0 || seen_.still > 0 || last.is_jump || samples_.size() < 2) return last.value;
    return blend(*std::prev(next, 2), last, last.tick + ahead);
}

}  // namespace sheaf::detail
