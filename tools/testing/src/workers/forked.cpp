#include "workers/forked.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>
#include <system_error>
#include <utility>

namespace sheaf::detail::simulation {
namespace {

/// A worker writes each message after its length, and this in place of a length once a seed is finished.
constexpr std::uint64_t end_of_seed = ~std::uint64_t{0};
constexpr std::size_t kept_output_bytes = 16'384;
/// What a fresh process may allocate. A game that takes an amount from a client then throws `std::bad_alloc`.
constexpr rlim_t memory_allowance = rlim_t{2} << 30U;

using Reports = std::map<std::uint64_t, WorkerReport>;

void check_system_call(int result, const char* action) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), action);
}

/// Both ends are closed with it.
class WorkerPipe {
public:
    WorkerPipe() = default;
    WorkerPipe(const WorkerPipe&) = delete;
    WorkerPipe& operator=(const WorkerPipe&) = delete;
    ~WorkerPipe() { close_both(); }

    void open() {
        close_both();
        check_system_call(pipe2(ends_.data(), O_CLOEXEC), "cannot make a pipe");
        fcntl(reader(), F_SETFL, O_NONBLOCK);
    }
    [[nodiscard]] int reader() const { return ends_[0]; }
    [[nodiscard]] int writer() const { return ends_[1]; }
    void close_writer() { close_end(ends_[1]); }

    /// Appends what has arrived, and returns whether anything had. At the end of the stream it closes the reader.
    bool read_into(std::string& bytes) {
        std::array<char, 65'536> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
        const ssize_t count = reader() < 0 ? 0 : read(reader(), buffer.data(), buffer.size());
        if (count > 0) bytes.append(buffer.data(), static_cast<std::size_t>(count));
        if (count == 0) close_end(ends_[0]);
        return count > 0;
    }

private:
    static void close_end(int& end) {
        if (end >= 0) close(std::exchange(end, -1));
    }
    void close_both() { std::ranges::for_each(ends_, close_end); }

    std::array<int, 2> ends_{-1, -1};
};

// What runs in the child.

/// Zero stops the timers. The signal of either ends the process.
void set_hang_timers(Seconds limit) {
    const auto start = [](auto which, Seconds time) {
        const auto micros = static_cast<std::int64_t>(time.count() * 1e6);
        itimerval timer{};
        timer.it_value.tv_sec = static_cast<time_t>(micros / 1'000'000);
        timer.it_value.tv_usec = static_cast<suseconds_t>(micros % 1'000'000);
        setitimer(which, &timer, nullptr);
    };
    start(ITIMER_VIRTUAL, limit);
    start(ITIMER_REAL, 12 * limit);
}

void write_to_parent(int pipe, std::uint64_t length, std::string_view message, Seconds hang_limit) {
    // The parent may be busy for long with another seed's failure, which is no hang of this one.
    set_hang_timers(Seconds(0));
    std::string frame(sizeof length, '\0');
    std::memcpy(frame.data(), &length, sizeof length);
    frame += message;
    for (std::string_view rest = frame; !rest.empty();) {
        const ssize_t count = write(pipe, rest.data(), rest.size());
        if (count < 0 && errno != EINTR) _exit(1);
        rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    }
    set_hang_timers(hang_limit);
}

void confine_game(int output) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    // A test framework's handler would report the crash as its own, from this copy of the test.
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGINT, SIGTERM})
        static_cast<void>(std::signal(number, SIG_DFL));
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);

    // It is counted from what is mapped already, which under a sanitizer is terabytes.
    rlim_t pages = 0;
    rlimit memory{};
    if (!(std::ifstream("/proc/self/statm") >> pages) || getrlimit(RLIMIT_AS, &memory) != 0) return;
    memory.rlim_cur = std::min(memory.rlim_cur, pages * static_cast<rlim_t>(getpagesize()) + memory_allowance);
    setrlimit(RLIMIT_AS, &memory);
}

/// Plays every `jobs`th seed, in one child process after another. If one dies, the first seed that it has not finished
/// is the one that killed it.
class ForkedWorker {
public:
    ForkedWorker(std::uint64_t first, std::uint64_t count, const WorkerOptions& options, const Work& work)
        : options_(options), work_(work), seed_(first), seeds_left_(count) {}
    ForkedWorker(const ForkedWorker&) = delete;
    ForkedWorker& operator=(const ForkedWorker&) = delete;
    ~ForkedWorker() {
        if (id_ == 0) return;
        kill(id_, SIGKILL);
        static_cast<void>(wait_for_exit());
    }

    /// Starts the next process if one is due, and adds what to wait for.
    void prepare(std::vector<pollfd>& pipes) {
        if (id_ == 0 && seeds_left_ > 0) start();
        if (id_ == 0) return;
        for (const WorkerPipe* each : {&messages_, &output_}) pipes.push_back({each->reader(), POLLIN, 0});
    }

    void serve(Reports& reports) {
        if (id_ == 0) return;
        read_output();
        messages_.read_into(unread_);
        read_frames(reports);
        if (messages_.reader() < 0) finish_process(reports);
    }

private:
    [[nodiscard]] bool is_fresh() const { return options_.isolation == Isolation::fresh_process; }

    void start() {
        messages_.open();
        output_.open();
        // Otherwise both processes would write what is buffered.
        static_cast<void>(std::fflush(nullptr));
        const pid_t id = fork();
        check_system_call(id, "cannot start a process");
        if (id == 0) play_seeds();
        id_ = id;
        messages_.close_writer();
        output_.close_writer();
    }

    /// It is `noexcept` so that an exception cannot unwind into the child's copy of the parent's stack.
    [[noreturn]] void play_seeds() const noexcept {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (const int number : {SIGALRM, SIGVTALRM}) static_cast<void>(std::signal(number, SIG_DFL));
        if (is_fresh()) confine_game(output_.writer());
        const SendMessage send = [this](std::string_view message) {
            write_to_parent(messages_.writer(), message.size(), message, options_.hang_limit);
        };
        set_hang_timers(options_.hang_limit);
        for (std::uint64_t i = 0; i < (is_fresh() ? 1 : seeds_left_); ++i) {
            work_(seed_ + i * options_.jobs, send);
            write_to_parent(messages_.writer(), end_of_seed, {}, options_.hang_limit);
        }
        if (!is_fresh()) std::exit(0);
        // The program's own exit handlers are not this copy's to run.
        static_cast<void>(std::fflush(nullptr));
        _exit(0);
    }

    bool read_output() {
        const bool has_read = output_.read_into(report_.output);
        report_.output.erase(0, report_.output.size() - std::min(report_.output.size(), kept_output_bytes));
        return has_read;
    }

    void read_frames(Reports& reports) {
        std::string_view rest = unread_;
        for (std::uint64_t length = 0; rest.size() >= sizeof length;) {
            std::memcpy(&length, rest.data(), sizeof length);
            if (length != end_of_seed && rest.size() - sizeof length < length) break;
            rest.remove_prefix(sizeof length);
            if (length != end_of_seed) {
                report_.messages.emplace_back(rest.substr(0, static_cast<std::size_t>(length)));
                rest.remove_prefix(static_cast<std::size_t>(length));
            } else if (is_fresh() || seeds_left_ == 1) {
                // A failure at exit, such as a leak that a sanitizer finds, is reported for the last seed.
                has_finished_ = true;
            } else {
                hand_over(reports);
            }
        }
        unread_.erase(0, unread_.size() - rest.size());
    }

    [[nodiscard]] int wait_for_exit() {
        int status = 0;
        while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
        id_ = 0;
        return status;
    }

    void finish_process(Reports& reports) {
        const int status = wait_for_exit();
        read_output();
        if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGVTALRM || WTERMSIG(status) == SIGALRM)) {
            report_.end = WorkerReport::End::hung;
        } else if (status != 0 || !has_finished_) {
            report_.end = WorkerReport::End::crashed;
            report_.cause =
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit code " + std::to_string(WEXITSTATUS(status));
        }
        hand_over(reports);
        unread_.clear();
        has_finished_ = false;
    }

    void hand_over(Reports& reports) {
        reports[seed_] = std::exchange(report_, {});
        seed_ += options_.jobs;
        --seeds_left_;
    }

    const WorkerOptions& options_;
    const Work& work_;
    std::uint64_t seed_;
    std::uint64_t seeds_left_;
    pid_t id_ = 0;
    WorkerPipe messages_;
    WorkerPipe output_;
    std::string unread_;
    WorkerReport report_;
    bool has_finished_ = false;  ///< The process has played all its seeds.
};

}  // namespace

void run_in_forked_workers(std::uint64_t first, std::uint64_t last, const WorkerOptions& options, const Work& work,
                           const TakeReport& take) {
    std::deque<ForkedWorker> workers;
    for (std::uint64_t offset = 0; offset < options.jobs && offset <= last - first; ++offset)
        workers.emplace_back(first + offset, (last - first - offset) / options.jobs + 1, options, work);

    Reports reports;
    for (std::uint64_t next = first;;) {
        std::vector<pollfd> pipes;
        for (ForkedWorker& worker : workers) worker.prepare(pipes);
        poll(pipes.data(), pipes.size(), -1);
        for (ForkedWorker& worker : workers) worker.serve(reports);
        for (; reports.contains(next); ++next) {
            if (!take(next, std::move(reports.extract(next).mapped())) || next == last) return;
        }
    }
}

}  // namespace sheaf::detail::simulation
