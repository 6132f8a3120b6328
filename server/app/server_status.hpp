#pragma once

#include <sheaf/server/detail/server_access.hpp>
#include <sheaf/server/server.hpp>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

namespace sheaf::program {

struct StatsSnapshot {
    ServerStats stats{};
    WorkCounters work{};
    ServerState state = ServerState::waiting;
    std::uint64_t tick_number = 0;
    detail::ManagerTimes times{};
};

/// Publishes the server's health and statistics from the tick thread to those that serve HTTP. The tick thread never
/// blocks on it.
class ServerStatus {
public:
    /// Above the longest tick interval, and below the time after which clients give up.
    static constexpr Seconds stall_limit{3};

    void after_tick(const Server& server);

    /// Nothing before the first tick.
    std::optional<Seconds> time_since_tick() const;
    bool is_ticking() const;
    /// The server's public key, as text. Valid only after the first tick.
    const std::string& public_key() const { return public_key_; }
    /// Waits for the next tick's snapshot, unless the last one is recent or the server is stalled. For one thread only.
    StatsSnapshot snapshot();

private:
    static constexpr double never = -1;

    std::string public_key_;  ///< Written once, before `ticked_at_` is.
    std::atomic<double> ticked_at_{never};
    /// A snapshot visits every actor and client, so it is taken only on request.
    std::atomic<bool> is_snapshot_wanted_{true};
    std::mutex mutex_;
    std::condition_variable taken_;
    StatsSnapshot snapshot_;
    Seconds taken_at_{never};
};

}  // namespace sheaf::program
