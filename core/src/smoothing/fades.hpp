#pragma once

#include "smoothing/point.hpp"

#include <sheaf/core/base/time.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace sheaf::detail {

/// The errors in a drawn value that hide its jumps. Each decays exponentially.
class Fades {
public:
    /// Errors of one cause are summed, and decay at the rate of the newest.
    enum class Cause : std::uint8_t { correction, input, handover };

    static constexpr Seconds usual_time{0.1};

    void add(Cause cause, Offset error, Seconds time_constant, Seconds now) {
        if (error == Offset(0)) return;
        std::erase_if(fades_, [&](const Fade& each) {
            if (each.cause == cause) error += each.at(now);
            return each.cause == cause || each.at(now) == Offset(0);
        });
        fades_.push_back({error, now, time_constant, cause});
    }
    void clear() { fades_.clear(); }
    [[nodiscard]] bool empty() const { return fades_.empty(); }

    [[nodiscard]] Offset at(Seconds now) const {
        Offset sum(0);
        for (const Fade& each : fades_) sum += each.at(now);
        return sum;
    }

private:
    struct Fade {
        Offset error{0};
        Seconds since{0};
        Seconds time_constant{0};
        Cause cause = Cause::correction;

        /// It ends after ten time constants, so that a resting value is drawn exactly.
        [[nodiscard]] Offset at(Seconds now) const {
            const double age = (now - since) / time_constant;
            return age < 10 ? error * std::exp(-age) : Offset(0);
        }
    };

    std::vector<Fade> fades_;
};

}  // namespace sheaf::detail
