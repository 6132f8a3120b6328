#pragma once

#include "smoothing/marks.hpp"
#include "smoothing/point.hpp"
#include "smoothing/server_clock.hpp"

#include <vector>

namespace sheaf::detail {

/// What clients draw for an extrapolated value: a parabola from each *keyframe* that they were sent. The server keeps
/// the same curve, to know when it strays and what a client saw.
class Curve {
public:
    /// A moving value is sent at least this often, so that a client's copy is never older.
    static constexpr Seconds longest_keyframe{2};

    Curve(const NumberFormat& format, double tolerance) : format_(&format), tolerance_(tolerance) {}

    [[nodiscard]] bool is_empty() const { return keyframes_.empty(); }
    [[nodiscard]] double last_tick() const { return keyframes_.back().tick; }
    [[nodiscard]] Point last_value() const { return keyframes_.back().value; }

    /// Rounds a velocity and an acceleration, each per tick, into `marks`.
    void set_rates(CurveMarks& marks, Offset velocity, Offset acceleration) const;
    /// Unless it is a jump, the curve leaves the last parabola one tick earlier, and blends over.
    void add(double tick, Point value, const CurveMarks& marks, bool is_jump, const ServerClock& clock);
    void clear() { keyframes_.clear(); }
    void forget_before(double tick);

    [[nodiscard]] Point at(double moment, const ServerClock& clock) const;

private:
    struct Keyframe {
        double tick = 0;
        double start = 0;  ///< When it takes over.
        Point value{0};
        Offset velocity{0};
        Offset acceleration{0};
        Offset residual{0};  ///< From its parabola to what was drawn at `start`.

        [[nodiscard]] Offset offset_after(double ticks) const {
            return (velocity + acceleration * (ticks / 2)) * ticks;
        }
    };

    const NumberFormat* format_;
    double tolerance_;
    std::vector<Keyframe> keyframes_;
};

}  // namespace sheaf::detail
