// What Linux, macOS and Emscripten have in common.

#include <sheaf/os/os.hpp>

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

namespace sheaf::os {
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

/// All zero on an error.
struct stat status_of(std::FILE* stream) {
    struct stat status = {};
    fstat(fileno(stream), &status);
    return status;
}

}  // namespace

void prepare_program() {
    // `open` gives the lowest free descriptor. A write to one that is open for reading fails.
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(descriptor, F_GETFD) == -1) open("/dev/null", O_RDONLY);
    }
    handle_signal(SIGPIPE, SIG_IGN);
    handle_signal(SIGXFSZ, SIG_IGN);
}

void catch_stop_signals() {
    for (const auto& [number, name] : stop_signals) {
        if (number != SIGINT && number != SIGTERM && !has_default_action(number)) continue;
        // A second SIGQUIT dumps core as usual, which is how to look into a tick that never ends.
        handle_signal(
            number, [](int caught) { stop_signal = caught; }, number == SIGQUIT ? static_cast<int>(SA_RESETHAND) : 0);
    }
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

std::optional<double> take_real(std::string_view& text) {
    // `strtod` would also take a plus sign, blanks before the number, and hexadecimal.
    if (text.empty() || text.front() <= ' ' || text.front() == '+') return std::nullopt;
    static auto* const plain_locale = newlocale(LC_ALL_MASK, "C", nullptr);
    const std::string terminated(text.substr(0, text.find_first_of("xX")));
    char* end = nullptr;
    errno = 0;
    const double number = strtod_l(terminated.c_str(), &end, plain_locale);
    if (end == terminated.c_str() || errno == ERANGE) return std::nullopt;
    text.remove_prefix(static_cast<std::size_t>(end - terminated.c_str()));
    return number;
}

bool listeners_reuse_address() {
    return true;
}

bool is_plain_file_name(std::string_view /*name*/) {
    return true;
}

bool is_terminal(std::FILE* stream) {
    return isatty(fileno(stream)) == 1;
}

bool is_pipe(std::FILE* stream) {
    return S_ISFIFO(status_of(stream).st_mode);
}

std::optional<std::uint64_t> size_of_file(std::FILE* stream) {
    const struct stat status = status_of(stream);
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    return static_cast<std::uint64_t>(status.st_size);
}

bool wait_while_read(std::FILE* stream, std::chrono::milliseconds time) {
    // With no events asked for, only an error or a hang-up ends the wait.
    pollfd output{.fd = fileno(stream), .events = 0, .revents = 0};
    return poll(&output, 1, static_cast<int>(time.count())) <= 0;
}

std::optional<std::size_t> read_available(std::FILE* stream, std::span<char> buffer) {
    while (true) {
        const ssize_t count = read(fileno(stream), buffer.data(), buffer.size());
        if (count >= 0) return static_cast<std::size_t>(count);
        if (errno != EINTR) return std::nullopt;
    }
}

std::optional<std::size_t> read_if_ready(std::FILE* stream, std::span<char> buffer) {
    const int descriptor = fileno(stream);
    // O_NONBLOCK would change the terminal for the shell too.
    pollfd request{.fd = descriptor, .events = POLLIN, .revents = 0};
    if (poll(&request, 1, 0) <= 0 || is_background_terminal(descriptor)) return std::nullopt;
    if (is_datagram_socket(descriptor)) return 0;

    // Should the job move to the background just now, the read then fails instead of stopping the process.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTTIN);
    const BlockedSignals blocked(signals);
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno == EINTR || errno == EAGAIN || is_background_terminal(descriptor)) return std::nullopt;
    return 0;
}

std::FILE* create_private_file(const std::string& name) {
    const int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return descriptor < 0 ? nullptr : fdopen(descriptor, "w");
}

bool is_open_to_others(std::FILE* stream) {
    const struct stat status = status_of(stream);
    return S_ISREG(status.st_mode) && (status.st_mode & (S_IWGRP | S_IROTH | S_IWOTH)) != 0;
}

bool flush_to_disk(std::FILE* stream) {
    return std::fflush(stream) == 0 && fsync(fileno(stream)) == 0;
}

void* load_library_symbol(const std::filesystem::path& file, const char* symbol,
                          const std::filesystem::path& /*folder*/) {
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (library == nullptr) throw std::runtime_error(dlerror());
    void* address = dlsym(library, symbol);
    dlclose(library);
    return address;
}

bool links_by_file_name() {
    return false;
}

std::filesystem::path library_holding(const void* address) {
    Dl_info info{};
    if (dladdr(address, &info) == 0 || info.dli_fname == nullptr) return {};
    std::error_code ignored;
    return std::filesystem::weakly_canonical(info.dli_fname, ignored);
}

std::size_t receive_buffer_bytes(Socket socket) {
    int bytes = 0;
    socklen_t size = sizeof bytes;
    getsockopt(static_cast<int>(socket), SOL_SOCKET, SO_RCVBUF, &bytes, &size);
    return static_cast<std::size_t>(bytes);
}

std::error_code last_socket_error() {
    return {errno, std::generic_category()};
}

std::unique_ptr<Doorbell> Doorbell::open() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends.data()) != 0) return nullptr;
    for (const int end : ends) {
        fcntl(end, F_SETFD, FD_CLOEXEC);
        fcntl(end, F_SETFL, O_NONBLOCK);
    }
    return std::make_unique<Doorbell>(ends[0], ends[1]);
}

Doorbell::~Doorbell() {
    close(static_cast<int>(reader_));
    close(static_cast<int>(writer_));
}

bool Doorbell::ring() const {
    const char byte = 0;
    return send(static_cast<int>(writer_), &byte, 1, 0) == 1;
}

}  // namespace sheaf::os
