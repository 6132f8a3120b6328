#pragma once

#include <sheaf/net/detail/transport.hpp>
#include <sheaf/replication/detail/rate_limit.hpp>
#include <sheaf/replication/limits.hpp>

#include <optional>
#include <string>

namespace sheaf::detail {

/// Holds one peer to the limits on packets and control messages.
class TrafficMeter {
public:
    /// Gives the reason to disconnect the peer, if this event is one too many.
    std::optional<std::string> count(const TransportEvent& event, NetTime now);

private:
    /// Longer than a link may be silent, so that all that a stall or a black-out held back can come at once.
    static constexpr double burst_seconds = 10;

    RateLimit packets_{limits::packets_per_second, burst_seconds* limits::packets_per_second};
    RateLimit messages_{limits::messages_per_second, burst_seconds* limits::messages_per_second};
};

}  // namespace sheaf::detail
