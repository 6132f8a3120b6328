#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/net/detail/transport.hpp>
#include <sheaf/replication/detail/rate_limit.hpp>
#include <sheaf/replication/limits.hpp>

namespace sheaf::detail {

/// Rate-limits the packets and control messages of one peer.
class TrafficMeter {
public:
    /// Fails, with the reason to disconnect the peer, if this packet or message exceeds its limit.
    Result<void> count(TransportEvent::Kind kind, NetTime now) {
        const bool is_packet = kind == TransportEvent::Kind::packet;
        RateLimit& rate = is_packet ? packets_ : messages_;
        rate.refill(now);
        if (rate.take()) return {};
        return Error{is_packet ? "it sent more packets than limits::packets_per_second allows"
                               : "it sent more control messages than limits::messages_per_second allows"};
    }

private:
    /// Longer than the default `link_timeout`, so that the backlog of a stall or an outage may arrive at once.
    static constexpr double burst_seconds = 10;

    RateLimit packets_{limits::packets_per_second, burst_seconds* limits::packets_per_second};
    RateLimit messages_{limits::messages_per_second, burst_seconds* limits::messages_per_second};
};

}  // namespace sheaf::detail
