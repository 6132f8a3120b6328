#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>

namespace sheaf::trace {

struct FileLine {
    std::string text;       ///< Without its LF, CRLF or CR.
    bool ended = false;     ///< Only a file's last line may lack its ending.
    bool too_long = false;  ///< `text` is only its start.
};

/// A file, or standard input for `-`.
class InputFile {
public:
    explicit InputFile(const std::string& path);

    /// For messages.
    const std::string& name() const { return name_; }
    /// The system's reason if the file could not be opened or read. Empty otherwise.
    const std::string& error() const { return error_; }

    /// Nothing at the end, or after an error.
    std::optional<FileLine> read_line(std::size_t max_bytes);
    /// The rest of the file. Nothing, and an error, if that is more than `max_bytes`.
    std::optional<std::string> read_all(std::size_t max_bytes);

private:
    bool check_stream();

    std::string name_;
    std::string error_;
    std::unique_ptr<std::FILE, void (*)(std::FILE*)> stream_;
    bool after_return_ = false;
};

}  // namespace sheaf::trace
