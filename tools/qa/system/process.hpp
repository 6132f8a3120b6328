#pragma once

#include "system/descriptor.hpp"

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::qa {

/// Both ends of a byte stream between a process and its child. They close on `exec`.
struct StreamEnds {
    Descriptor parent;
    Descriptor child;
};

/// A stream that the child writes and the parent reads.
StreamEnds make_output_pipe();
/// A two-way stream. With `MSG_NOSIGNAL`, a `send` to a child that has exited fails instead of raising SIGPIPE.
StreamEnds make_socket_pair();

/// The descriptors that a program gets as its standard streams.
struct StandardStreams {
    int input;
    int output;
    int error;
};

/// A child process. It is killed if it outlives this object, or the thread that started it.
///
/// An exit status here is the child's exit code, or minus the number of the signal that ended it.
class Process {
public:
    /// Runs `work` in a copy of this process, which exits with the result. An exception that escapes aborts the copy.
    explicit Process(const std::function<int()>& work);
    /// Runs a program, which is looked up on the PATH unless its name has a slash. Exits with 127 if it cannot run.
    Process(std::vector<std::string> command, StandardStreams streams);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t id() const { return id_; }
    /// Returns false, and sends nothing, once the exit status has been collected: the id may have been reused.
    bool signal(int number) const;
    /// The exit status, or nothing while the child runs.
    std::optional<int> poll();
    /// Blocks until the child has ended, and returns its exit status.
    int wait();

private:
    void collect_status(int options);

    pid_t id_;
    std::optional<int> status_;
};

/// Replaces this process with a program from the PATH. Throws `std::system_error` if it cannot run.
[[noreturn]] void exec(std::vector<std::string> command);

/// Describes an exit status, as in "exit code 3" or "Killed".
std::string describe_exit(int status);

}  // namespace sheaf::qa
