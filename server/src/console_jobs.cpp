#include "console_jobs.hpp"

#include <sheaf/os/os.hpp>

#include <cassert>
#include <system_error>
#include <utility>

namespace sheaf::detail {

ConsoleJobs::~ConsoleJobs() {
    if (thread_.joinable()) thread_.join();
}

bool ConsoleJobs::add(Job job) {
    if (jobs_.size() == max_jobs) return false;
    jobs_.push_back(std::move(job));
    return true;
}

void ConsoleJobs::poll(Sink sink) {
    if (has_ended_) deliver_first(sink);
    if (has_pending() && !has_started_) start_first();
}

void ConsoleJobs::finish(Sink sink) {
    while (has_pending()) {
        if (!has_started_) start_first();
        deliver_first(sink);
    }
}

void ConsoleJobs::start_first() {
    assert(!has_started_ && !has_ended_);
    has_started_ = true;
    const auto run = [this, job = std::move(jobs_.front())] {
        answer_ = job();
        has_ended_ = true;
    };
    if (!os::can_block()) return run();
    try {
        thread_ = os::start_thread_without_signals(run);
    } catch (const std::system_error& error) {
        answer_ = std::string("error: cannot start a thread: ") + error.what() + '\n';
        has_ended_ = true;
    }
}

void ConsoleJobs::deliver_first(Sink sink) {
    if (thread_.joinable()) thread_.join();
    assert(has_ended_);
    jobs_.pop_front();
    has_started_ = false;
    has_ended_ = false;
    // Last, since the sink may run another command.
    sink(std::exchange(answer_, {}));
}

}  // namespace sheaf::detail
