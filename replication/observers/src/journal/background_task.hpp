#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace sheaf::detail {

/// Runs one function again and again on a thread of its own: when it is woken, and otherwise once in each period.
class BackgroundTask {
public:
    /// Throws `std::system_error` if the system has no thread to give. `run` must not throw.
    BackgroundTask(std::chrono::milliseconds period, std::function<void()> run);
    BackgroundTask(const BackgroundTask&) = delete;
    BackgroundTask& operator=(const BackgroundTask&) = delete;
    /// Waits for the run that is under way.
    ~BackgroundTask();

    void wake();

private:
    void repeat();

    std::chrono::milliseconds period_;
    std::function<void()> run_;
    std::mutex mutex_;
    std::condition_variable changed_;
    bool is_woken_ = false;
    bool must_end_ = false;
    std::thread thread_;
};

}  // namespace sheaf::detail
