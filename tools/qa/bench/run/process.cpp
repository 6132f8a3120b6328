#include "run/process.hpp"

#include <sheaf/net/detail/platform.hpp>

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <utility>

namespace sheaf::bench {
namespace {

/// Each client has a socket, and the usual limit is 1,024.
void allow_many_files() {
    rlimit limit{};
    checked(getrlimit(RLIMIT_NOFILE, &limit), "read the limit on open files");
    limit.rlim_cur = limit.rlim_max;
    checked(setrlimit(RLIMIT_NOFILE, &limit), "raise the limit on open files");
}

}  // namespace

int checked(int result, const char* action) {
    const int error = errno;
    if (result < 0) throw std::system_error(error, std::generic_category(), fmt::format("cannot {}", action));
    return result;
}

std::shared_ptr<void> map_shared_memory(std::size_t bytes) {
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    checked(memory == MAP_FAILED ? -1 : 0, "map shared memory");
    return {memory, [bytes](void* start) { munmap(start, bytes); }};
}

Child::Child(std::string role, const std::function<void()>& work)
    : role_(std::move(role)), id_(checked(fork(), "start a process")) {
    if (id_ != 0) return;
    try {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        // Standard output is for the report alone.
        checked(dup2(STDERR_FILENO, STDOUT_FILENO), "redirect standard output");
        allow_many_files();
        work();
    } catch (const std::exception& error) {
        error_->set(error.what());
        _exit(1);
    }
    end_child();
}

Child::~Child() {
    if (has_ended_) return;
    kill(id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

bool Child::has_ended() {
    if (has_ended_) return true;
    int status = 0;
    has_ended_ = checked(waitpid(id_, &status, WNOHANG), "wait for a process") != 0;
    if (!has_ended_ || status == 0 || was_interrupted_) return has_ended_;
    std::string cause = error_->get();
    if (cause.empty()) {
        cause = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : fmt::format("exit code {}", WEXITSTATUS(status));
    }
    throw std::runtime_error(fmt::format("{} failed: {}", role_, cause));
}

void Child::interrupt() {
    if (!has_ended_ && !std::exchange(was_interrupted_, true)) kill(id_, SIGINT);
}

void end_child() {
    _exit(0);
}

void become(std::vector<std::string> command) {
    std::vector<char*> words(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
    execvp(words.front(), words.data());
    const int error = errno;
    throw std::system_error(error, std::generic_category(), "cannot run " + command.front());
}

void wait_until(const std::function<bool()>& is_over) {
    while (!detail::stop_requested()) {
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
