#include "terminal.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/os/os.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace sheaf::trace {
namespace {

constexpr std::chrono::milliseconds bar_interval{200};

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

bool shows_colour(ColourChoice choice) {
    if (choice != ColourChoice::automatic) return choice == ColourChoice::always;
    return os::is_terminal(stdout) && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

}  // namespace

Terminal::Terminal(ColourChoice choice)
    : colour_(shows_colour(choice)),
      shows_progress_(os::is_terminal(stderr) && environment("TERM") != "dumb"),
      next_bar_(std::chrono::steady_clock::now() + bar_interval) {}

std::string Terminal::tinted(Tint tint, std::string_view text) const {
    constexpr std::array<int, 8> codes{0, 2, 1, 31, 32, 33, 35, 36};
    if (!colour_ || tint == Tint::plain || text.empty()) return std::string(text);
    return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tint)), text);
}

void Terminal::print(std::string_view line) {
    if (transcript_ != nullptr) transcript_->append(line).push_back('\n');
    if (transcript_ != nullptr || !is_open()) return;
    // A pager at the end of a pipe now owns the screen.
    if (!std::exchange(has_printed_, true) && os::is_pipe(stdout)) stop_progress();
    if (has_bar_ && os::is_terminal(stdout)) clear_progress();
    const bool written = line.empty() || std::fwrite(line.data(), line.size(), 1, stdout) == 1;
    if (!written || std::fputc('\n', stdout) == EOF) write_error_ = errno;
}

void Terminal::flush() {
    if (is_open() && std::fflush(stdout) != 0) write_error_ = errno;
}

void Terminal::complain(std::string_view message) {
    if (is_muted_) return;
    if (transcript_ != nullptr) return print(printable(message));
    clear_progress();
    flush();
    std::fputs(fmt::format("sheaf-trace: {}\n", printable(message)).c_str(), stderr);
}

void Terminal::show_progress(double done) {
    const auto now = std::chrono::steady_clock::now();
    if (!shows_progress_ || now < next_bar_) return;
    next_bar_ = now + bar_interval;
    constexpr int width = 30;
    const int percent = static_cast<int>(std::clamp(done, 0.0, 1.0) * 100);
    std::string bar;
    for (int i = 0; i < width; ++i) bar += i < percent * width / 100 ? "█" : "░";
    std::fputs(fmt::format("\rreading {} {:3}%", bar, percent).c_str(), stderr);
    has_bar_ = true;
}

void Terminal::clear_progress() {
    if (std::exchange(has_bar_, false)) std::fputs("\r\x1b[K", stderr);
}

void Terminal::stop_progress() {
    clear_progress();
    shows_progress_ = false;
}

int Terminal::finish(ExitCode code) {
    clear_progress();
    flush();
    if (is_open() || write_error_ == EPIPE) return static_cast<int>(code);
    complain(fmt::format("cannot write the output: {}", std::strerror(write_error_)));
    return static_cast<int>(ExitCode::failure);
}

}  // namespace sheaf::trace
