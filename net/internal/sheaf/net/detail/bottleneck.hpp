#pragma once

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/link_spec.hpp>

#include <algorithm>
#include <cstddef>

namespace sheaf::detail {

/// Simulates a LinkSpec's `rate`, with the drop-tail `queue` in front of it.
class Bottleneck {
public:
    /// Whether a packet that comes at `now` would wait longer than the queue allows.
    [[nodiscard]] bool is_full(const LinkSpec& spec, NetTime now) const {
        return spec.rate > 0 && busy_until_ > now + spec.queue;
    }

    /// Queues `bytes`, and gives the time at which the last of them has passed.
    NetTime enqueue(const LinkSpec& spec, std::size_t bytes, NetTime now) {
        if (spec.rate == 0) return now;
        busy_until_ = std::max(busy_until_, now) + NetTime{static_cast<double>(bytes) / spec.rate};
        return busy_until_;
    }

    [[nodiscard]] bool is_idle(NetTime now) const { return busy_until_ <= now; }

private:
    NetTime busy_until_ = NetTime::min();
};

}  // namespace sheaf::detail
