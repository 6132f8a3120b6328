#include <sheaf/net/detail/platform.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <utility>

#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

// AddressSanitizer has a heap of its own. Without it this function's address is null.
extern "C" [[gnu::weak]] std::size_t
__sanitizer_get_current_allocated_bytes();  // NOLINT(readability-identifier-naming)

namespace sheaf::detail {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<int> stop_signal{0};  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
static_assert(std::atomic<int>::is_always_lock_free);

constexpr std::array<std::pair<int, std::string_view>, 8> stop_signals{{{SIGINT, "SIGINT"},
                                                                        {SIGTERM, "SIGTERM"},
                                                                        {SIGHUP, "SIGHUP"},
                                                                        {SIGQUIT, "SIGQUIT"},
                                                                        {SIGXCPU, "SIGXCPU"},
                                                                        {SIGALRM, "SIGALRM"},
                                                                        {SIGUSR1, "SIGUSR1"},
                                                                        {SIGUSR2, "SIGUSR2"}}};

bool has_default_action(int number) {
    struct sigaction action = {};
    return sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL;
}

void handle_signal(int number, void (*handler)(int), int flags = 0) {
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART | flags;
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, nullptr);
}

/// Blocks signals on the calling thread while it lives.
class BlockedSignals {
public:
    explicit BlockedSignals(const sigset_t& signals) { pthread_sigmask(SIG_BLOCK, &signals, &previous_); }
    BlockedSignals(const BlockedSignals&) = delete;
    BlockedSignals& operator=(const BlockedSignals&) = delete;
    ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

private:
    sigset_t previous_{};
};

bool is_background_terminal(int descriptor) {
    const pid_t foreground = tcgetpgrp(descriptor);
    return foreground != -1 && foreground != getpgrp();
}

/// In a process that starts with standard input closed, the game's own socket takes that descriptor.
bool is_datagram_socket(int descriptor) {
    int type = 0;
    socklen_t size = sizeof type;
    return getsockopt(descriptor, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_DGRAM;
}

/// The count of bytes read, 0 at the end of the input, or nothing if there is none for now.
std::optional<std::size_t> read_if_ready(int descriptor, char* buffer, std::size_t capacity) {
    // O_NONBLOCK would change the terminal for the shell too.
    pollfd request{.fd = descriptor, .events = POLLIN, .revents = 0};
    if (::poll(&request, 1, 0) <= 0 || is_background_terminal(descriptor)) return std::nullopt;
    if (is_datagram_socket(descriptor)) return 0;

    // Should the job move to the background just now, the read then fails instead of stopping the process.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTTIN);
    const BlockedSignals blocked(signals);
    const ssize_t count = read(descriptor, buffer, capacity);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno == EINTR || errno == EAGAIN || is_background_terminal(descriptor)) return std::nullopt;
    return 0;
}

}  // namespace

NetTime steady_now() {
    return std::chrono::steady_clock::now().time_since_epoch();
}

void catch_stop_signals() {
    for (const auto& [number, name] : stop_signals) {
        if (number != SIGINT && number != SIGTERM && !has_default_action(number)) continue;
        // A second SIGQUIT dumps core as usual, which is how to look into a tick that never ends.
        handle_signal(
            number, [](int caught) { stop_signal = caught; }, number == SIGQUIT ? static_cast<int>(SA_RESETHAND) : 0);
    }
}

bool stop_requested() {
    return stop_signal != 0;
}

std::string_view stop_signal_name() {
    for (const auto& [number, name] : stop_signals) {
        if (number == stop_signal) return name;
    }
    return {};
}

std::thread start_thread_without_signals(std::function<void()> body) {
    sigset_t signals;
    sigfillset(&signals);
    // A thread raises these by its own fault. Blocked, they would end the process without running a crash handler.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT}) sigdelset(&signals, fault);
    // A new thread inherits its creator's mask, so there is no moment at which it could take a signal.
    const BlockedSignals blocked(signals);
    return std::thread(std::move(body));
}

void reserve_standard_streams() {
    // `open` gives the lowest free descriptor. A write to one that is open for reading fails.
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(descriptor, F_GETFD) == -1) open("/dev/null", O_RDONLY);
    }
}

void ignore_broken_pipes() {
    handle_signal(SIGPIPE, SIG_IGN);
}

void ignore_oversized_files() {
    handle_signal(SIGXFSZ, SIG_IGN);
}

std::optional<std::size_t> heap_bytes_in_use() {
    if (__sanitizer_get_current_allocated_bytes != nullptr) return __sanitizer_get_current_allocated_bytes();
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
    // Large blocks are mapped one by one, and counted apart.
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    return std::nullopt;
#endif
}

void advise_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

bool stdout_is_terminal() {
    return isatty(STDOUT_FILENO) == 1;
}

std::optional<InputLine> LineReader::poll() {
    if (lines_.empty() && !closed_) read_some();
    if (lines_.empty()) return std::nullopt;
    InputLine line = std::move(lines_.front());
    lines_.pop_front();
    return line;
}

void LineReader::read_some() {
    std::array<char, 2 * max_line_bytes> buffer;
    const std::optional<std::size_t> count = read_if_ready(descriptor_, buffer.data(), buffer.size());
    if (!count) return;
    for (const char letter : std::string_view(buffer.data(), *count)) {
        if (letter == '\n') {
            finish_line();
        } else if (partial_.text.size() < max_line_bytes) {
            partial_.text += letter;
        } else {
            partial_.too_long = true;
        }
    }
    closed_ = *count == 0;
    if (closed_ && !partial_.text.empty()) finish_line();
}

void LineReader::finish_line() {
    if (partial_.text.ends_with('\r')) partial_.text.pop_back();
    lines_.push_back(std::exchange(partial_, {}));
}

}  // namespace sheaf::detail
