#pragma once

#include <sheaf/server/server.hpp>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

namespace sheaf::program {

struct Figures {
    ServerStats stats{};
    WorkCounters work{};
    ServerState state = ServerState::waiting;
    std::uint64_t tick_number = 0;
};

/// All that passes from the thread that ticks to those that report. The first never waits for the others.
class Vitals {
public:
    /// Above the longest tick interval, and below the time after which clients give up.
    static constexpr Seconds stall_limit{3};

    void after_tick(const Server& server);

    /// Nothing before the first tick.
    std::optional<Seconds> time_since_tick() const;
    bool is_ticking() const;
    /// The server's, as text. Ask only after the first tick.
    const std::string& public_key() const { return public_key_; }
    /// Those of the next tick, unless the last are fresh or no tick comes soon. For one thread.
    Figures figures();

private:
    static constexpr double never = -1;

    std::string public_key_;  ///< Written once, before `ticked_at_` is.
    std::atomic<double> ticked_at_{never};
    /// Gathering visits every actor and client, so it is done only on request.
    std::atomic<bool> are_figures_wanted_{true};
    std::mutex mutex_;
    std::condition_variable gathered_;
    Figures figures_;
    Seconds gathered_at_{never};
};

}  // namespace sheaf::program
