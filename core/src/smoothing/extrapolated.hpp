#pragma once

#include "smoothing/curve.hpp"
#include "smoothing/curve_fitter.hpp"

#include <optional>

namespace sheaf::detail {

/// Decides on the authority when an extrapolated property needs a keyframe, and takes those in on a client.
class Extrapolated {
public:
    Extrapolated(const NumberFormat& format, double tolerance)
        : format_(&format), tolerance_(tolerance), curve_(format, tolerance) {}

    CurveMarks marks;

    [[nodiscard]] const Curve& curve() const { return curve_; }
    void forget_before(double tick) { curve_.forget_before(tick); }

    // On the authority. `rounded` is what clients would get for the value.

    /// After each tick. Returns whether it has made a keyframe. If it `must_be_exact`, each change makes one.
    bool record(const ServerClock& clock, Point value, Point rounded, bool must_be_exact);
    /// Makes a keyframe at rest, unless the last is that already, and returns whether it did.
    bool stop(const ServerClock& clock, Point rounded);
    [[nodiscard]] Point value_before_tick(const ServerClock& clock) const {
        return changed_at_ == clock.newest() ? older_ : previous_;
    }
    void count_teleport() { has_teleported_ = true; }
    [[nodiscard]] bool is_at_rest() const { return is_exact_; }

    // On a client.

    void restart(const ServerClock& clock, Point value);
    /// False if the value was teleported.
    bool receive(const ServerClock& clock, Point value);

private:
    void add_keyframe(const ServerClock& clock, Point rounded, const CurveFitter::Rates& rates);

    const NumberFormat* format_;
    double tolerance_;
    Curve curve_;

    CurveFitter fitter_;
    Point previous_{0};  ///< The value after the last tick.
    Point older_{0};     ///< And after the one before, unless it has teleported since.
    double changed_at_ = 0;
    bool has_teleported_ = false;
    bool is_exact_ = false;  ///< The value rests, and the last keyframe says just that.

    CurveMarks seen_;  ///< On a client: those of the last keyframe.
};

}  // namespace sheaf::detail
