#pragma once

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/detail/packet_limits.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace sheaf::detail {

/// Paces one connection with a token bucket. Each tick: `refill`, then send and `spend` while `available() > 0`.
class SendBudget {
public:
    /// Throws std::invalid_argument unless the rate is positive.
    explicit SendBudget(double bytes_per_second);

    /// Throws std::invalid_argument unless the rate is positive.
    void set_rate(double bytes_per_second);

    /// Adds what was earned since the last call. What goes unspent is kept up to two usual refills or one packet,
    /// whichever is more.
    void refill(NetTime now);

    /// In bytes. Negative after a packet that was larger than what was left; later refills repay that.
    [[nodiscard]] std::int64_t available() const { return static_cast<std::int64_t>(tokens_); }

    void spend(std::size_t bytes) { tokens_ -= static_cast<double>(bytes); }

    /// Lowers the rate, to an eighth at most, while over 40% of packets keep being lost, and raises it again after.
    void on_fate(bool acked, NetTime now);

    /// Bytes per second, after any back-off.
    [[nodiscard]] double current_rate() const { return rate_ * share_; }

private:
    double rate_ = 0;
    double share_ = 1;
    double tokens_ = largest_packet_limit;
    std::optional<NetTime> last_refill_;
    NetTime usual_interval_{1.0 / 30};

    NetTime sample_start_{};
    std::uint64_t sample_fates_ = 0;
    std::uint64_t sample_losses_ = 0;
    bool last_sample_was_heavy_ = false;
};

}  // namespace sheaf::detail
