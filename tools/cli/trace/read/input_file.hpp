#pragma once

#include "read/byte_source.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace sheaf::trace {

struct FileLine {
    std::string text;       ///< Without its LF, CRLF or CR.
    bool ended = false;     ///< Only a file's last line may lack its ending.
    bool too_long = false;  ///< `text` is only its start.
};

/// A trace in memory. The text must outlive its reader.
struct TraceText {
    std::string_view text;
    std::string name = "the trace";  ///< For messages.
};

/// A file's path, `-` for standard input, or text in memory.
using TraceSource = std::variant<std::string, TraceText>;

/// The text of a `TraceSource`.
class InputFile {
public:
    explicit InputFile(const TraceSource& source);

    /// For messages.
    const std::string& name() const { return name_; }
    /// The reason if the file could not be opened or read. Empty otherwise.
    const std::string& error() const { return error_.empty() ? source_.error() : error_; }
    ByteSource& source() { return source_; }

    /// Nothing at the end, or after an error.
    std::optional<FileLine> read_line(std::size_t max_bytes);
    /// The rest of the file. Nothing, and an error, if that is more than `max_bytes`.
    std::optional<std::string> read_all(std::size_t max_bytes);

private:
    bool has_unread();

    std::string name_;
    std::string error_;
    ByteSource source_;
    std::string_view unread_;
    bool after_return_ = false;
};

}  // namespace sheaf::trace
