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

bool Track::record(double tick, Point value, bool may_creep, MotionMarks& marks) {
    if (is_empty()) restart(tick, value, marks);
    if (!is_same_point(value, last_value())) {
        if (marks.still > 0) marks.started = low_bits_of(tick - 1);
        add(marks.still > 0 ? tick - 1 : last_tick(), tick, value, marks.teleports != seen_.teleports);
        marks.still = 0;
    } else if (marks.still < MotionMarks::at_rest && !(may_creep && marks.still == 0)) {
        if (marks.still == 0) marks.stopped = low_bits_of(last_tick());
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

Point Track::at(double moment, double reach, double silence) const {
    const auto along = [&](const Sample& from, const Sample& to, double when) {
        return blend(*format_, from.value, to.value, (when - from.tick) / (to.tick - from.tick));
    };
    // The moment is nearly always among the last few samples, so this touches less memory than a binary search.
    const auto is_past = [&](const Sample& each) { return !(moment < each.tick); };
    const auto next = std::ranges::find_if(samples_ | std::views::reverse, is_past).base();
    if (next == samples_.begin()) return next->value;
    const Sample& last = *std::prev(next);
    if (next != samples_.end()) return next->is_jump ? last.value : along(last, *next, moment);

    const double age = moment - last.tick;
    const double ahead = std::min(age, reach) - std::max(0.0, std::min(age, silence) - reach);
    if (ahead <= 0 || seen_.still > 0 || last.is_jump || samples_.size() < 2) return last.value;
    return along(*std::prev(next, 2), last, last.tick + ahead);
}

Point Track::between(double before, double after, double moment) const {
    // The marks tell a client when the value stopped, and when it last started if it was at rest before.
    const bool was_moving = !is_same_point(at(before - 1), at(before));
    double left = before;
    double arrived = before;
    bool is_jump = false;
    for (auto each = std::ranges::upper_bound(samples_.begin() + 1, samples_.end(), before, {}, &Sample::tick);
         each != samples_.end() && each->tick <= after; ++each) {
        is_jump = is_jump || each->is_jump;
        if (!is_same_point(each->value, std::prev(each)->value))
            arrived = each->tick;
        else if (!was_moving && each->tick < after)
            left = each->tick;
    }
    if (moment >= arrived) return at(after);
    if (moment <= left || is_jump) return at(before);
    return blend(*format_, at(before), at(after), (moment - left) / (arrived - left));
}

}  // namespace sheaf::detail
