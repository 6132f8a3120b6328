#pragma once

#include <sheaf/net/detail/net_time.hpp>

#include <algorithm>
#include <optional>

namespace sheaf::detail {

/// Allows so many events a second, and saves up to `burst` that were not used. It starts with all of those.
class RateLimit {
public:
    RateLimit(double per_second, double burst) : per_second_(per_second), burst_(burst), left_(burst) {}

    void refill(NetTime now) {
        const NetTime last = refilled_.value_or(now);
        if (now > last) left_ = std::min(burst_, left_ + (now - last).count() * per_second_);
        refilled_ = std::max(now, last);
    }
    /// Counts one event, unless that would leave less than the share `spared` of the burst.
    [[nodiscard]] bool take(double spared = 0) {
        if (left_ - 1 < spared * burst_) return false;
        --left_;
        return true;
    }

private:
    double per_second_;
    double burst_;
    double left_;
    std::optional<NetTime> refilled_;
};

}  // namespace sheaf::detail
