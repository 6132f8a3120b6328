#include <sheaf/net/detail/thread_pool.hpp>
#include <sheaf/os/os.hpp>

#include <cassert>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace sheaf::detail {
namespace {

class ThreadPool final : public TaskSystem {
public:
    ThreadPool() = default;
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;

    ~ThreadPool() override {
        {
            const std::lock_guard lock(mutex_);
            must_stop_ = true;
        }
        has_tasks_.notify_all();
        for (std::thread& worker : workers_) worker.join();
    }

    /// This is not done by the constructor, so that the destructor joins the earlier threads if one fails to start.
    void start_workers(std::size_t count) {
        workers_.reserve(count);
        while (workers_.size() < count) workers_.push_back(os::start_thread_without_signals([this] { work(); }));
    }

    [[nodiscard]] std::size_t concurrency() const override { return workers_.size() + 1; }

    void run(std::size_t count, const std::function<void(std::size_t)>& task) override {
        std::unique_lock lock(mutex_);
        assert(unstarted_ == 0 && unfinished_ == 0);
        task_ = &task;
        unstarted_ = count;
        unfinished_ = count;
        lock.unlock();
        for (std::size_t woken = 1; woken < count; ++woken) has_tasks_.notify_one();
        lock.lock();
        // The caller also takes the tasks of workers that are slow to wake, so it waits only for tasks that have begun.
        while (unstarted_ > 0) run_next(lock);
        is_done_.wait(lock, [&] { return unfinished_ == 0; });
    }

private:
    void work() {
        std::unique_lock lock(mutex_);
        while (true) {
            has_tasks_.wait(lock, [&] { return must_stop_ || unstarted_ > 0; });
            if (must_stop_) return;
            run_next(lock);
            if (unfinished_ == 0) is_done_.notify_one();
        }
    }

    /// Releases the lock while the task runs.
    void run_next(std::unique_lock<std::mutex>& lock) {
        const std::size_t number = --unstarted_;
        const std::function<void(std::size_t)>& task = *task_;
        lock.unlock();
        task(number);
        lock.lock();
        --unfinished_;
    }

    std::vector<std::thread> workers_;
    std::condition_variable has_tasks_;
    std::condition_variable is_done_;
    std::mutex mutex_;  ///< Guards the members below.
    const std::function<void(std::size_t)>* task_ = nullptr;
    std::size_t unstarted_ = 0;
    std::size_t unfinished_ = 0;
    bool must_stop_ = false;
};

}  // namespace

std::unique_ptr<TaskSystem> make_thread_pool(std::size_t concurrency) {
    assert(concurrency >= 1);
    auto pool = std::make_unique<ThreadPool>();
    pool->start_workers(concurrency - 1);
    return pool;
}

}  // namespace sheaf::detail
