#include "journal/background_task.hpp"

#include <sheaf/os/os.hpp>

#include <utility>

namespace sheaf::detail {

BackgroundTask::BackgroundTask(std::chrono::milliseconds period, std::function<void()> run)
    : period_(period), run_(std::move(run)), thread_(os::start_thread_without_signals([this] { repeat(); })) {}

BackgroundTask::~BackgroundTask() {
    {
        const std::scoped_lock lock(mutex_);
        must_end_ = true;
    }
    changed_.notify_one();
    thread_.join();
}

void BackgroundTask::wake() {
    {
        const std::scoped_lock lock(mutex_);
        is_woken_ = true;
    }
    changed_.notify_one();
}

void BackgroundTask::repeat() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait_for(lock, period_, [this] { return is_woken_ || must_end_; });
        if (must_end_) return;
        is_woken_ = false;
        lock.unlock();
        run_();
        lock.lock();
    }
}

}  // namespace sheaf::detail
