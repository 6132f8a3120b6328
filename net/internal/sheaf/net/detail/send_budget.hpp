#pragma once

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/detail/packet_limits.hpp>
#include <sheaf/net/export.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

namespace sheaf::detail {

/// Paces one connection with a token bucket. Each tick: `refill`, then send and `spend` while `available() > 0`.
class SHEAF_NET_API SendBudget {
public:
    /// Throws std::invalid_argument unless the rate is positive.
    explicit SendBudget(double bytes_per_second);

    /// Throws std::invalid_argument unless the rate is positive.
    void set_rate(double bytes_per_second);

    /// The most that a refill leaves in the bucket, for a transport that can take no more.
    void set_ceiling(std::size_t bytes) {
        ceiling_ = static_cast<double>(bytes);
        tokens_ = std::min(tokens_, ceiling_);
    }

    /// Adds tokens for the time since the last call, at the set rate or at `congestion_limit`, whichever is lower. The
    /// bucket holds two typical refills or one packet, whichever is more.
    void refill(NetTime now, double congestion_limit);

    /// In bytes. Negative after a packet that was larger than what was left; later refills repay that.
    [[nodiscard]] std::int64_t available() const { return static_cast<std::int64_t>(tokens_); }

    void spend(std::size_t bytes) { tokens_ -= static_cast<double>(bytes); }

    /// Bytes per second, within the congestion limit.
    [[nodiscard]] double current_rate() const { return std::min(rate_, congestion_limit_); }

private:
    double rate_ = 0;
    double congestion_limit_ = std::numeric_limits<double>::infinity();
    double ceiling_ = std::numeric_limits<double>::infinity();
    double tokens_ = largest_packet_limit;
    std::optional<NetTime> last_refill_;
    NetTime usual_interval_{1.0 / 30};
};

}  // namespace sheaf::detail
