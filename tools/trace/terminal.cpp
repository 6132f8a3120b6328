#include "terminal.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/net/detail/platform.hpp>

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace sheaf::trace {
namespace {

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

bool shows_colour(ColourChoice choice) {
    if (choice != ColourChoice::automatic) return choice == ColourChoice::always;
    return detail::stdout_is_terminal() && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

}  // namespace

Terminal::Terminal(ColourChoice choice) : colour_(shows_colour(choice)) {}

std::string Terminal::tinted(Tint tint, std::string_view text) const {
    constexpr std::array<int, 8> codes{0, 2, 1, 31, 32, 33, 35, 36};
    if (!colour_ || tint == Tint::plain || text.empty()) return std::string(text);
    return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tint)), text);
}

void Terminal::print(std::string_view line) {
    if (!is_open()) return;
    const bool written = line.empty() || std::fwrite(line.data(), line.size(), 1, stdout) == 1;
    if (!written || std::fputc('\n', stdout) == EOF) write_error_ = errno;
}

void Terminal::flush() {
    if (is_open() && std::fflush(stdout) != 0) write_error_ = errno;
}

void Terminal::complain(std::string_view message) {
    flush();
    std::fputs(fmt::format("sheaf-trace: {}\n", printable(message)).c_str(), stderr);
}

int Terminal::finish(ExitCode code) {
    flush();
    if (is_open() || write_error_ == EPIPE) return static_cast<int>(code);
    complain(fmt::format("cannot write the output: {}", std::strerror(write_error_)));
    return static_cast<int>(ExitCode::failure);
}

}  // namespace sheaf::trace
