#include "run/child.hpp"

#include "system/checked.hpp"

#include <sheaf/os/os.hpp>

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>
#include <utility>

namespace sheaf::bench {
namespace {

/// Each client has a socket, and the usual limit is 1,024.
void allow_many_files() {
    rlimit limit{};
    qa::checked(getrlimit(RLIMIT_NOFILE, &limit), "read the limit on open files");
    limit.rlim_cur = limit.rlim_max;
    qa::checked(setrlimit(RLIMIT_NOFILE, &limit), "raise the limit on open files");
}

int run_and_report(const std::function<void()>& work, SharedText& error) {
    try {
        // Standard output is for the report alone.
        qa::checked(dup2(STDERR_FILENO, STDOUT_FILENO), "redirect standard output");
        allow_many_files();
        work();
        return 0;
    } catch (const std::exception& failure) {
        error.set(failure.what());
        return 1;
    }
}

}  // namespace

std::shared_ptr<void> map_shared_memory(std::size_t bytes) {
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    qa::checked(memory == MAP_FAILED ? -1 : 0, "map shared memory");
    return {memory, [bytes](void* start) { munmap(start, bytes); }};
}

SharedSemaphore::SharedSemaphore() {
    qa::checked(sem_init(&semaphore_, 1, 0), "make a semaphore");
}

void SharedSemaphore::signal() {
    qa::checked(sem_post(&semaphore_), "signal a semaphore");
}

void SharedSemaphore::wait() {
    while (sem_wait(&semaphore_) != 0) {
        if (errno != EINTR) qa::checked(-1, "wait for a semaphore");
    }
}

Child::Child(std::string role, const std::function<void()>& work)
    : role_(std::move(role)), process_([&] { return run_and_report(work, *error_); }) {}

bool Child::has_ended() {
    const std::optional<int> status = process_.poll();
    if (!status || *status == 0 || was_interrupted_) return status.has_value();
    const std::string error = error_->get();
    throw std::runtime_error(fmt::format("{} failed: {}", role_, error.empty() ? qa::describe_exit(*status) : error));
}

void Child::interrupt() {
    if (!std::exchange(was_interrupted_, true)) process_.signal(SIGINT);
}

void end_child() {
    _exit(0);
}

void wait_until(const std::function<bool()>& is_over) {
    while (!os::stop_requested()) {
        if (is_over()) return;
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    throw std::runtime_error("interrupted");
}

void run_child(std::string role, const std::function<void()>& work) {
    Child child(std::move(role), work);
    wait_until([&] { return child.has_ended(); });
}

bool have_ended(std::initializer_list<Child*> children) {
    bool have_all = true;
    for (Child* child : children) have_all = child->has_ended() && have_all;
    return have_all;
}

}  // namespace sheaf::bench
