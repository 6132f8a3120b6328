#pragma once

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <cstddef>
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

/// The burst lets a client fill its whole queue at once.
inline RateLimit call_rate_of_sender(std::size_t calls_per_second) {
    const auto rate = static_cast<double>(calls_per_second);
    return {rate, rate + limits::queued_calls};
}

/// The rate is a quarter higher, for clocks that differ. The burst covers the sender's burst, its queue, and the calls
/// that a long delay can bunch together.
inline RateLimit call_rate_of_receiver(std::size_t calls_per_second) {
    const auto rate = static_cast<double>(calls_per_second);
    return {1.25 * rate, 12 * rate + 3 * limits::queued_calls};
}

/// Less than half of the limit, since a network may deliver each packet twice.
inline RateLimit packet_rate_of_sender() {
    const double rate = 0.4 * limits::packets_per_second;
    return {rate, rate};
}

}  // namespace sheaf::detail
