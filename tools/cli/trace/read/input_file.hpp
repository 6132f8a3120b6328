#pragma once

#include "read/byte_source.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::trace {

struct FileLine {
    std::string text;       ///< Without its LF, CRLF or CR.
    bool ended = false;     ///< Only a file's last line may lack its ending.
    bool too_long = false;  ///< `text` is only its start.
};

/// A file, or standard input for `-`, as text.
class InputFile {
public:
    explicit InputFile(const std::string& path) : name_(path == "-" ? "standard input" : path), source_(path) {}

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
