#pragma once

#include "http/http_client.hpp"
#include "server_status.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace sheaf::program {

/// Reports a server's readiness, health and shutdown to the Agones sidecar, on a thread of its own.
class AgonesReporter {
public:
    /// Throws `std::invalid_argument` unless `AGONES_SDK_HTTP_PORT` names a port.
    explicit AgonesReporter(const ServerStatus& status);
    /// Posts `/shutdown` if the server ever ticked, and waits for that for a bounded time.
    ~AgonesReporter();

private:
    using Clock = std::chrono::steady_clock;

    void report_health();
    void report_shutdown();
    /// Returns whether the request succeeded. Only the first of consecutive failures is logged.
    bool send(const JsonRequest& request);
    bool publish_key();
    /// Returns false, at once, when the reporter is being destroyed.
    bool sleep(Clock::duration time);

    const ServerStatus& status_;
    Log log_{"agones"};
    std::uint16_t port_;
    bool is_failing_ = false;

    std::mutex mutex_;
    std::condition_variable ended_;
    bool has_ended_ = false;
    std::thread health_thread_;
};

}  // namespace sheaf::program
