#pragma once

#include <sheaf/core/base/profile.hpp>
#include <sheaf/core/world/connection.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace sheaf {

/// A server's figures, for monitoring. Local players are in none of them. Later versions may add fields.
struct ServerStats {
    /// Clients that were refused before they had joined, by cause.
    struct Refusals {
        std::uint64_t full = 0;
        std::uint64_t version = 0;
        std::uint64_t name = 0;  ///< It was taken or not allowed.
        std::uint64_t token = 0;
        std::uint64_t game = 0;  ///< By a listener of `login_requested`.
        std::uint64_t match_over = 0;
        std::uint64_t login_options = 0;  ///< They were past their limits.
    };
    /// All other clients that disconnected before the match's end, joined or not, by cause.
    struct Departures {
        std::uint64_t left = 0;
        std::uint64_t kicked = 0;
        std::uint64_t timed_out = 0;  ///< It went silent, and did not reconnect in time.
        std::uint64_t fault = 0;      ///< It broke the protocol, passed a limit, or was late to load or to ack.
    };
    /// How long the calls of `Server::tick` took.
    struct TickTimes {
        static constexpr std::array<Seconds, 12> bounds{
            Seconds(0.0001), Seconds(0.00025), Seconds(0.0005), Seconds(0.001), Seconds(0.0025), Seconds(0.005),
            Seconds(0.01),   Seconds(0.025),   Seconds(0.05),   Seconds(0.1),   Seconds(0.25),   Seconds(1)};
        /// Not cumulative: a tick counts under the first bound that it did not exceed, else in the last bucket.
        std::array<std::uint64_t, bounds.size() + 1> counts{};
        Seconds sum{0};
    };
    /// Writes to the save. Saves that queue up behind a slow one count as one.
    struct Saves {
        std::uint64_t written = 0;
        std::uint64_t failed = 0;
        /// When the last good one was stored, or the epoch if there has been none.
        std::chrono::system_clock::time_point last_time{};
        Seconds last_duration{0};  ///< What it took the store, off the tick's thread.
    };

    // Current values.
    std::size_t clients = 0;
    std::size_t away_clients = 0;  ///< Those of `clients` who have lost their connection and may reconnect.
    std::size_t joining_clients = 0;
    std::size_t actors = 0;      ///< In the world, replicated or not.
    Seconds mean_round_trip{0};  ///< This and the next two leave out those who are away.
    Seconds worst_round_trip{0};
    double worst_loss = 0;
    std::size_t queued_bytes = 0;  ///< Reliable calls and split bunches that are not yet acked.
    std::size_t worst_queued_bytes = 0;

    // Totals since the start. They never fall, whoever leaves.
    TickTimes tick_times{};
    std::uint64_t tick_overruns = 0;  ///< Ticks that took longer than their interval.
    std::uint64_t joins = 0;
    std::uint64_t reconnections = 0;  ///< Returns of players who were away.
    Refusals refusals{};
    Departures departures{};
    std::uint64_t sent_bytes = 0;
    std::uint64_t received_bytes = 0;
    std::uint64_t sent_packets = 0;
    std::uint64_t received_packets = 0;
    std::uint64_t lost_packets = 0;
    std::uint64_t refused_calls = 0;
    std::uint64_t forged_packets = 0;        ///< Dropped because they failed authentication.
    std::uint64_t replayed_packets = 0;      ///< Dropped as duplicates, or as too old to check.
    std::uint64_t failed_key_exchanges = 0;  ///< Malformed, abandoned or too slow.

    /// By Manager, then subsystem. It is empty until the profile is first on, and falls only at `profile reset`.
    std::vector<ProfileEntry> profile{};
    Saves saves{};
    /// Those who share the link of one of `clients` now. No other figure counts them.
    std::size_t secondary_players = 0;
};

}  // namespace sheaf
