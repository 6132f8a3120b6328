#pragma once

#include <sheaf/core/export.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace sheaf {

enum class LogLevel : std::uint8_t { debug, info, warning, error };

/// Receives each message as one line without control characters.
using LogSink = std::function<void(LogLevel, std::string_view)>;

/// An engine's log. Text from players is safe to pass: control characters are escaped.
class SHEAF_CORE_API Log {
public:
    /// Without a sink, messages from `info` up go to standard error under `name`.
    explicit Log(const std::string& name, LogSink sink = {});

    void write(LogLevel level, std::string_view message) const;
    void debug(std::string_view message) const { write(LogLevel::debug, message); }
    void info(std::string_view message) const { write(LogLevel::info, message); }
    void warn(std::string_view message) const { write(LogLevel::warning, message); }
    void error(std::string_view message) const { write(LogLevel::error, message); }

private:
    LogSink sink_;
};

/// `text` with control characters and invalid UTF-8 escaped as `\xNN`, and line separators and bidirectional controls
/// as `\uNNNN`. The result cannot forge a log line or control a terminal.
SHEAF_CORE_API std::string printable(std::string_view text);

}  // namespace sheaf
