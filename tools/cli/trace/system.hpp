#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <span>

// What only this program asks of the operating system.
namespace sheaf::trace {

bool stderr_is_terminal();
bool stdout_is_pipe();
/// Sleeps, but returns false at once if nothing reads standard output any more.
bool wait_while_stdout_is_read(std::chrono::milliseconds time);

/// Nothing unless it is a regular file.
std::optional<std::uint64_t> size_of_file(std::FILE* stream);
/// Unlike `fread`, it does not wait for more once it has some. Zero at the end; nothing, and `errno`, on an error.
std::optional<std::size_t> read_available(std::FILE* stream, std::span<char> buffer);

}  // namespace sheaf::trace
