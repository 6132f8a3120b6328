#pragma once

#include "http.hpp"
#include "vitals.hpp"

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <future>
#include <mutex>
#include <string>

namespace sheaf::program {

/// Reports a match's life to the Agones sidecar, from a thread of its own.
class AgonesReporter {
public:
    /// Throws `std::invalid_argument` unless `AGONES_SDK_HTTP_PORT` names a port.
    explicit AgonesReporter(const Vitals& vitals);
    /// Posts `/shutdown` if the server ever ticked, and waits for that for a bounded time.
    ~AgonesReporter();

private:
    using Clock = std::chrono::steady_clock;

    void report_life();
    void report_end(Clock::time_point deadline);
    /// These two give whether it was accepted. Of a run of failures, only the first is logged.
    bool publish_key();
    bool send(const std::string& method, const std::string& path, const std::string& body = "{}");
    /// False if the end came first.
    bool rest(Clock::duration time);
    /// Waits for `task`, and from `deadline` on cuts its requests short.
    void await(const std::future<void>& task, Clock::time_point deadline);

    const Vitals& vitals_;
    Log log_{"agones"};
    std::uint16_t port_;
    LocalHttpClient sidecar_;
    bool is_failing_ = false;

    std::mutex mutex_;
    std::condition_variable ended_;
    bool has_ended_ = false;
    std::future<void> life_;
};

}  // namespace sheaf::program
