#pragma once

#include <sheaf/host/export.hpp>

#include <cstddef>
#include <cstdio>
#include <deque>
#include <optional>
#include <string>

namespace sheaf::detail {

struct InputLine {
    std::string text;       ///< Without its line ending.
    bool too_long = false;  ///< `text` is only the start of the line: report it, don't act on it.
};

/// Reads lines without ever blocking. In a background job it leaves the terminal alone.
class SHEAF_HOST_API LineReader {
public:
    static constexpr std::size_t max_line_bytes = 4096;

    /// Does not own the stream, and goes past its buffer.
    explicit LineReader(std::FILE* stream = stdin) : stream_(stream) {}

    /// The next whole line, if one has arrived. The last line needs no line ending.
    [[nodiscard]] std::optional<InputLine> poll();

    /// Whether the input is over and every line has been given.
    [[nodiscard]] bool ended() const { return closed_ && lines_.empty(); }

private:
    void read_some();
    void finish_line();

    std::FILE* stream_;
    std::deque<InputLine> lines_;
    InputLine partial_;
    bool closed_ = false;
};

}  // namespace sheaf::detail
