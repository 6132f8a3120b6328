#pragma once

#include "smoothing/marks.hpp"
#include "smoothing/point.hpp"
#include "smoothing/server_clock.hpp"

#include <vector>

namespace sheaf::detail {

/// The recent history of one value. The server records it, and a client rebuilds it from updates. Both sample it with
/// the same function, so the server can reproduce what a client saw.
class Track {
public:
    explicit Track(const NumberFormat& format) : format_(&format) {}

    bool is_empty() const { return samples_.empty(); }
    /// Replaces the history with this one sample.
    void restart(double tick, Point value, const MotionMarks& marks);

    /// On the authority, after each tick. Updates `marks`, and returns whether they changed. A value that `may_creep`
    /// is changing by less than its precision, and counts as moving.
    bool record(double tick, Point value, bool may_creep, MotionMarks& marks);
    /// On a client, after each update. False if the value was teleported.
    bool receive(double tick, Point value, const MotionMarks& marks);
    /// Lets it drop the samples that no time from `tick` on needs.
    void forget_before(double tick);

    /// The newest sample.
    [[nodiscard]] double last_tick() const { return samples_.back().tick; }
    [[nodiscard]] Point last_value() const { return samples_.back().value; }
    [[nodiscard]] bool is_moving() const { return seen_.still == 0; }

    /// The value at that time. After a moving value's last sample, it extrapolates for `reach` ticks. If by then
    /// nothing at all has arrived for as long, as `silence` tells, it returns to that sample at the same speed.
    [[nodiscard]] Point at(double moment, double reach = 0, double silence = 0) const;
    /// On the authority: what a client draws at that time if it has the updates of those two ticks, and none between.
    [[nodiscard]] Point between(double before, double after, double moment) const;

private:
    struct Sample {
        double tick = 0;
        Point value{0};
        bool is_jump = false;
    };

    /// Appends a move that starts at the tick `left` and reaches `value` at the tick `arrived`.
    void add(double left, double arrived, Point value, bool is_jump);

    const NumberFormat* format_;
    std::vector<Sample> samples_;
    MotionMarks seen_;
};

}  // namespace sheaf::detail
