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

    /// On the authority, after each tick. Updates `marks`, and returns whether they changed.
    bool record(double tick, Point value, MotionMarks& marks);
    /// On a client, after each update. False if the value was teleported.
    bool receive(double tick, Point value, const MotionMarks& marks);
    /// Lets it drop the samples that no time from `tick` on needs.
    void forget_before(double tick);

    /// The value at that time. After a moving value's last sample, it extrapolates for `reach` ticks and then returns
    /// to that sample at the same speed.
    Point at(double moment, double reach) const;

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
