#pragma once

#include "server_status.hpp"

#include <httplib.h>

#include <condition_variable>
#include <future>
#include <mutex>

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
    void report_shutdown(Clock::time_point deadline);
    /// Returns whether the request succeeded. Only the first of consecutive failures is logged.
    bool check(const std::string& path, const httplib::Result& response);
    bool post(const std::string& path) { return check(path, sidecar_.Post(path, "{}", "application/json")); }
    bool publish_key();
    /// Returns false, at once, when the reporter is being destroyed.
    bool sleep(Clock::duration time);
    /// Waits for `task`, and from `deadline` on cancels its requests.
    void await(const std::future<void>& task, Clock::time_point deadline);

    const ServerStatus& status_;
    Log log_{"agones"};
    std::uint16_t port_;
    httplib::Client sidecar_;
    bool is_failing_ = false;

    std::mutex mutex_;
    std::condition_variable ended_;
    bool has_ended_ = false;
    std::future<void> health_task_;
};

}  // namespace sheaf::program
