#pragma once

#include <sheaf/core/world/connection.hpp>

#include <cstddef>
#include <cstdint>

namespace sheaf {

/// A server's figures, for monitoring. Local players are in none of them. Later versions may add fields.
struct ServerStats {
    /// Those who were turned away before they had joined, by cause.
    struct Refusals {
        std::uint64_t full = 0;
        std::uint64_t version = 0;
        std::uint64_t name = 0;  ///< It was taken or not allowed.
        std::uint64_t token = 0;
        std::uint64_t game = 0;  ///< By a listener of `login_requested`.
        std::uint64_t match_over = 0;
    };
    /// All others who went before the match's end, joined or not, by cause.
    struct Departures {
        std::uint64_t left = 0;
        std::uint64_t kicked = 0;
        std::uint64_t timed_out = 0;  ///< Its link went silent.
        std::uint64_t fault = 0;      ///< It broke the protocol, passed a limit, or was late to load or to ack.
    };

    // As things are now.
    std::size_t clients = 0;
    std::size_t joining_clients = 0;
    std::size_t actors = 0;  ///< In the world, replicated or not.
    Seconds mean_round_trip{0};
    Seconds worst_round_trip{0};
    double worst_loss = 0;
    std::size_t queued_bytes = 0;  ///< Reliable calls and split bunches that are not yet acked.
    std::size_t worst_queued_bytes = 0;

    // Totals since the start. They never fall, whoever leaves.
    std::uint64_t joins = 0;
    Refusals refusals{};
    Departures departures{};
    std::uint64_t sent_bytes = 0;
    std::uint64_t received_bytes = 0;
    std::uint64_t sent_packets = 0;
    std::uint64_t lost_packets = 0;
    std::uint64_t refused_calls = 0;
};

}  // namespace sheaf
