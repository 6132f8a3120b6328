#include "system/process.hpp"

#include "system/checked.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace sheaf::qa {
namespace {

std::vector<char*> to_argv(std::vector<std::string>& command) {
    std::vector<char*> argv(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) argv[i] = command[i].data();
    return argv;
}

/// It is `noexcept` so that an exception cannot unwind into the child's copy of the parent's stack.
[[noreturn]] void run_as_child(const std::function<int()>& work) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    _exit(work());
}

pid_t fork_and_run(const std::function<int()>& work) {
    // Otherwise both processes would write what is buffered.
    static_cast<void>(std::fflush(nullptr));
    const pid_t id = checked(fork(), "start a process");
    if (id == 0) run_as_child(work);
    return id;
}

pid_t fork_and_exec(std::vector<std::string> command, StandardStreams streams) {
    // The child must not allocate, since another thread may hold the allocator's lock at the fork.
    const std::vector<char*> argv = to_argv(command);
    const std::string failure = "cannot run " + command.front() + "\n";
    return fork_and_run([&] {
        dup2(streams.input, STDIN_FILENO);
        dup2(streams.output, STDOUT_FILENO);
        dup2(streams.error, STDERR_FILENO);
        execvp(argv.front(), argv.data());
        [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, failure.data(), failure.size());
        return 127;
    });
}

}  // namespace

StreamEnds make_output_pipe() {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

StreamEnds make_socket_pair() {
    std::array<int, 2> ends{};
    checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket pair");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Process::Process(const std::function<int()>& work) : id_(fork_and_run(work)) {}

Process::Process(std::vector<std::string> command, StandardStreams streams)
    : id_(fork_and_exec(std::move(command), streams)) {}

Process::~Process() {
    if (!signal(SIGKILL)) return;
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

bool Process::signal(int number) const {
    return !status_ && kill(id_, number) == 0;
}

std::optional<int> Process::poll() {
    if (!status_) collect_status(WNOHANG);
    return status_;
}

int Process::wait() {
    while (!status_) collect_status(0);
    return *status_;
}

void Process::collect_status(int options) {
    int status = 0;
    const pid_t result = waitpid(id_, &status, options);
    if (result < 0 && errno == EINTR) return;
    if (checked(result, "wait for a process") == 0) return;
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void exec(std::vector<std::string> command) {
    const std::vector<char*> argv = to_argv(command);
    execvp(argv.front(), argv.data());
    const int error = errno;
    throw std::system_error(error, std::generic_category(), "cannot run " + command.front());
}

std::string describe_exit(int status) {
    return status < 0 ? strsignal(-status) : "exit code " + std::to_string(status);
}

}  // namespace sheaf::qa
