#pragma once

#include <sheaf/core/detail/function_ref.hpp>

#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <thread>

namespace sheaf::detail {

/// Runs the console's slow commands off the tick's thread, one at a time and in order. Where there are no threads,
/// `poll` runs them. Only the tick's thread may use this class.
class ConsoleJobs {
public:
    /// Returns its answer. It must not throw, and must touch nothing that a tick does.
    using Job = std::function<std::string()>;
    using Sink = FunctionRef<void(std::string_view answer)>;

    static constexpr std::size_t max_jobs = 64;

    ConsoleJobs() = default;
    ConsoleJobs(const ConsoleJobs&) = delete;
    ConsoleJobs& operator=(const ConsoleJobs&) = delete;
    ~ConsoleJobs();

    /// It starts in a later `poll`. Returns false if `max_jobs` are pending.
    [[nodiscard]] bool add(Job job);
    [[nodiscard]] bool has_pending() const { return !jobs_.empty(); }

    /// Hands over the answer of a job that has ended, and starts the next. It never waits for one.
    void poll(Sink sink);
    /// Waits for all of them.
    void finish(Sink sink);

private:
    void start_first();
    void deliver_first(Sink sink);

    std::deque<Job> jobs_;
    bool has_started_ = false;  ///< This and the next two are about the first job.
    std::atomic<bool> has_ended_{false};
    std::string answer_;
    std::thread thread_;
};

}  // namespace sheaf::detail
