#pragma once

#include <sheaf/net/detail/net_time.hpp>

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

// All that the server and the client ask of the operating system, apart from sockets and loading modules.
namespace sheaf::detail {

/// The time on the monotonic clock.
[[nodiscard]] NetTime steady_now();

/// Makes SIGINT, SIGTERM and the other signals that ask a process to end raise the stop flag instead. Those others are
/// left alone if they are ignored, as SIGHUP is under `nohup`. For `main` only.
void catch_stop_signals();
[[nodiscard]] bool stop_requested();
/// The name of the signal that raised the flag, such as `SIGHUP`.
[[nodiscard]] std::string_view stop_signal_name();

/// Starts a thread to which the system delivers no signal that is sent to the process. Throws `std::system_error`.
[[nodiscard]] std::thread start_thread_without_signals(std::function<void()> body);

/// Occupies the descriptors of standard streams that were closed at the start. A file or socket could otherwise get
/// descriptor 2, and receive the log. The streams stay unusable. For `main` only.
void reserve_standard_streams();

/// Makes a write to a closed pipe fail instead of ending the process. For `main` only.
void ignore_broken_pipes();
/// The same for a write past the limit on a file's size.
void ignore_oversized_files();

[[nodiscard]] bool stdout_is_terminal();

/// The bytes that the process has allocated and not freed, or nothing where the C library cannot tell. Unlike resident
/// memory, it falls again after a peak.
[[nodiscard]] std::optional<std::size_t> heap_bytes_in_use();

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;
/// Asks the system to back that memory with huge pages. It may decline.
void advise_huge_pages(void* start, std::size_t bytes);

struct InputLine {
    std::string text;       ///< Without its line ending.
    bool too_long = false;  ///< `text` is only the start of the line: report it, don't act on it.
};

/// Reads lines without ever blocking. In a background job it leaves the terminal alone.
class LineReader {
public:
    static constexpr std::size_t max_line_bytes = 4096;

    /// Reads standard input by default. Does not own the descriptor.
    explicit LineReader(int descriptor = 0) : descriptor_(descriptor) {}

    /// The next whole line, if one has arrived. The last line needs no line ending.
    [[nodiscard]] std::optional<InputLine> poll();

    /// Whether the input is over and every line has been given.
    [[nodiscard]] bool ended() const { return closed_ && lines_.empty(); }

private:
    void read_some();
    void finish_line();

    int descriptor_;
    std::deque<InputLine> lines_;
    InputLine partial_;
    bool closed_ = false;
};

}  // namespace sheaf::detail
