#include "system.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace sheaf::trace {

bool stderr_is_terminal() {
    return isatty(STDERR_FILENO) == 1;
}

bool stdout_is_pipe() {
    struct stat status{};
    return fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

bool wait_while_stdout_is_read(std::chrono::milliseconds time) {
    // With no events asked for, only an error or a hang-up ends the wait.
    pollfd output{.fd = STDOUT_FILENO, .events = 0, .revents = 0};
    return poll(&output, 1, static_cast<int>(time.count())) <= 0;
}

std::optional<std::uint64_t> size_of_file(std::FILE* stream) {
    struct stat status{};
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return static_cast<std::uint64_t>(status.st_size);
}

std::optional<std::size_t> read_available(std::FILE* stream, std::span<char> buffer) {
    while (true) {
        const ssize_t count = read(fileno(stream), buffer.data(), buffer.size());
        if (count >= 0) return static_cast<std::size_t>(count);
        if (errno != EINTR) return std::nullopt;
    }
}

}  // namespace sheaf::trace
