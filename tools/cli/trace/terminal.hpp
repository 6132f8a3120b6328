#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::trace {

/// In rising order of severity.
enum class ExitCode : std::uint8_t { success = 0, failure = 1, bad_input = 2 };

enum class ColourChoice : std::uint8_t { automatic, always, never };

enum class Tint : std::uint8_t { plain, faint, bold, red, green, yellow, magenta, cyan };

/// Standard output and standard error.
class Terminal {
public:
    explicit Terminal(ColourChoice choice);
    /// A terminal that prints no errors, for reading a file a second time.
    static Terminal muted() {
        Terminal terminal(ColourChoice::never);
        terminal.is_muted_ = true;
        return terminal;
    }
    /// A terminal that appends its output and errors to `transcript`.
    static Terminal recording(std::string& transcript) {
        Terminal terminal(ColourChoice::never);
        terminal.transcript_ = &transcript;
        terminal.shows_progress_ = false;
        return terminal;
    }

    std::string tinted(Tint tint, std::string_view text) const;
    /// The caller must already have escaped whatever came from a file.
    void print(std::string_view line);
    void flush();
    /// One line on standard error, after all that was printed so far.
    void complain(std::string_view message);

    /// Draws a bar on standard error if that is a terminal, once the work has taken a moment. `done` is from 0 to 1.
    void show_progress(double done);
    void clear_progress();
    /// Clears it for good.
    void stop_progress();

    /// False once a write has failed, as when `head` has seen enough.
    bool is_open() const { return write_error_ == 0; }
    /// What the process should exit with. A reader that left early is no failure.
    int finish(ExitCode code);

private:
    bool colour_;
    bool shows_progress_;
    bool has_bar_ = false;
    bool has_printed_ = false;
    std::chrono::steady_clock::time_point next_bar_;
    bool is_muted_ = false;
    std::string* transcript_ = nullptr;
    int write_error_ = 0;
};

}  // namespace sheaf::trace
