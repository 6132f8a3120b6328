#pragma once

#include "smoothing/marks.hpp"
#include "smoothing/point.hpp"
#include "smoothing/server_clock.hpp"

#include <deque>

namespace sheaf::detail {

/// The recent course of one value. The server records it and a client pieces it together from updates, and both read
/// it the same way, which is why the server can tell what a client saw.
class Track {
public:
    explicit Track(const NumberFormat& format) : format_(&format) {}

    bool is_empty() const { return samples_.empty(); }
    /// Forgets all but this.
    void restart(double tick, Point value, const MotionMarks& marks);

    /// On the authority, after each tick. Brings `marks` up to date, and says whether that changed them.
    bool record(double tick, Point value, MotionMarks& marks);
    /// On a client, after each update. False if the value was teleported.
    bool receive(double tick, Point value, const MotionMarks& marks);
    void forget_before(double tick);

    /// Past the last update of a moving value it carries on for `reach` ticks, and then comes back as fast.
    Point at(double moment, double reach) const;

private:
    struct Sample {
        double tick = 0;
        Point value{0};
        bool is_jump = false;
    };

    /// The value lay still until `left`, and got to this one at `arrived`.
    void add(double left, double arrived, Point value, bool is_jump);

    const NumberFormat* format_;
    std::deque<Sample> samples_;
    MotionMarks seen_;
};

}  // namespace sheaf::detail
