#pragma once

#include "oracle/calls_to_clients.hpp"

#include <span>
#include <unordered_map>
#include <vector>

namespace sim {

/// Promise 7: a packet holds only the markers of values that its client has a right to as it is sent.
class SecretCheck {
public:
    SecretCheck(const History& history, const PendingCalls& pending_calls, CallsToClients& calls, Verdict& verdict)
        : history_(history), pending_calls_(pending_calls), calls_(calls), verdict_(verdict) {}

    void packet_sent(std::size_t client, std::span<const std::uint8_t> bytes);
    /// Judges the packets of this tick, once its history is known. They were sent at most `pace.lag` ticks ago.
    void end_tick(std::size_t client, const Pace& pace);

private:
    /// Whether the client may get the marker with any of the actors that its object has been in.
    bool may_still_get(Tick sent_since, std::size_t client, MarkerPlace place) const;
    bool has_had_right_since(Tick tick, std::size_t client, const MarkerPlace& place) const;
    bool goes_with_calls(std::size_t client, const MarkerPlace& place) const;

    const History& history_;
    const PendingCalls& pending_calls_;
    CallsToClients& calls_;
    Verdict& verdict_;
    std::array<std::vector<std::uint32_t>, max_clients> found_;
    /// By marker of a value: the clients that have been sent it.
    std::unordered_map<std::uint32_t, Clients> sent_;
};

}  // namespace sim
