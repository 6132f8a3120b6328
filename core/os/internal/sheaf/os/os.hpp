#pragma once

#include <sheaf/os/export.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

// All that Sheaf's libraries and programs ask of the operating system, beyond the standard library, ENet and Beast.
// A port implements this header in one file. File names are UTF-8.
namespace sheaf::os {

// The process. Only a `main` may call the first two, since they change the whole process.

/// Makes a write to a closed pipe, or past the limit on a file's size, fail instead of ending the process. Keeps a
/// standard stream that was closed at the start from being replaced by the next file or socket. On Windows it also
/// switches the console to UTF-8, and makes sleeps exact to a millisecond.
SHEAF_OS_API void prepare_program();
/// Makes Ctrl-C, SIGTERM and the other requests to end raise the stop flag instead. Those others are left alone if they
/// are ignored, as SIGHUP is under `nohup`.
SHEAF_OS_API void catch_stop_signals();
/// The name of the signal that raised the stop flag, such as `SIGHUP`. Empty until one has.
[[nodiscard]] SHEAF_OS_API std::string_view stop_signal_name();
[[nodiscard]] inline bool stop_requested() {
    return !stop_signal_name().empty();
}

/// Starts a thread to which the system delivers no signal that is sent to the process. Throws `std::system_error`.
[[nodiscard]] SHEAF_OS_API std::thread start_thread_without_signals(std::function<void()> body);
/// False in a browser, where nothing arrives until the program has returned to the event loop.
[[nodiscard]] SHEAF_OS_API bool can_block();

/// The bytes that the process has allocated and not freed, or nothing where the C library cannot tell. Unlike resident
/// memory, it falls again after a peak.
[[nodiscard]] SHEAF_OS_API std::optional<std::size_t> heap_bytes_in_use();
inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;
/// Asks the system to back that memory with huge pages. It may decline.
SHEAF_OS_API void advise_huge_pages(void* start, std::size_t bytes);

/// Reads the number that `text` starts with, whatever the locale, and removes it from `text`. It stands in for the
/// floating-point `std::from_chars`, which Emscripten and macOS lack.
[[nodiscard]] SHEAF_OS_API std::optional<double> take_real(std::string_view& text);

// Files and streams.

/// Whether text without slashes or control characters names a file. On Windows `C:save` would leave its folder.
[[nodiscard]] SHEAF_OS_API bool is_plain_file_name(std::string_view name);

[[nodiscard]] SHEAF_OS_API bool is_terminal(std::FILE* stream);
[[nodiscard]] SHEAF_OS_API bool is_pipe(std::FILE* stream);
/// Nothing unless it is a regular file.
[[nodiscard]] SHEAF_OS_API std::optional<std::uint64_t> size_of_file(std::FILE* stream);
/// Sleeps, but returns false if nothing reads `stream` any more. Windows cannot tell.
[[nodiscard]] SHEAF_OS_API bool wait_while_read(std::FILE* stream, std::chrono::milliseconds time);

/// Unlike `fread`, it does not wait for more once it has some. Zero at the end; nothing, and `errno`, on an error.
[[nodiscard]] SHEAF_OS_API std::optional<std::size_t> read_available(std::FILE* stream, std::span<char> buffer);
/// Never waits. Zero at the end, and nothing if there is no input for now. A background job leaves its terminal alone.
[[nodiscard]] SHEAF_OS_API std::optional<std::size_t> read_if_ready(std::FILE* stream, std::span<char> buffer);

/// Creates a file that only this user can open, and opens it for writing. Null, and `errno`, if it fails or exists.
[[nodiscard]] SHEAF_OS_API std::FILE* create_private_file(const std::string& name);
/// Whether a regular file can be written by its group, or opened by all. Windows' access lists are not examined.
[[nodiscard]] SHEAF_OS_API bool is_open_to_others(std::FILE* stream);
/// Waits until what was written is on the disk. False, and `errno`, on an error.
[[nodiscard]] SHEAF_OS_API bool flush_to_disk(std::FILE* stream);

// Shared libraries.

/// The name of the file that `sheaf_add_module` builds for that target.
[[nodiscard]] SHEAF_OS_API std::string library_file_name(std::string_view name);

enum class LibraryFile : std::uint8_t { whole, truncated, other };
/// Judges a file by its headers, without loading it. A truncated library may load, and then crash the process.
[[nodiscard]] SHEAF_OS_API LibraryFile inspect_library(std::istream& file, std::uint64_t size);

/// Loads the library for good, and returns the address of one of its symbols, or null if it has none of that name.
/// On Windows it first looks in `folder` for the libraries that it needs; elsewhere the library says where they are.
/// Throws `std::runtime_error` with the loader's message.
[[nodiscard]] SHEAF_OS_API void* load_library_symbol(const std::filesystem::path& file, const char* symbol,
                                                     const std::filesystem::path& folder);
/// Whether the loader knows a loaded library by its file's name when another library needs it, as on Windows.
/// Elsewhere it goes by a name inside the file, which a renamed copy keeps.
[[nodiscard]] SHEAF_OS_API bool links_by_file_name();
/// The files of the shared libraries in this process, by the paths from which they were loaded, without links.
SHEAF_OS_API std::vector<std::filesystem::path> loaded_libraries();
/// Edits a library's file, so that it shares no inline variable with an earlier build of itself in the same process.
/// GCC marks those as unique on Linux. Elsewhere it does nothing.
SHEAF_OS_API void make_symbols_private(const std::filesystem::path& file);
/// The file of the shared library that holds this address; empty if it is in none.
[[nodiscard]] SHEAF_OS_API std::filesystem::path library_holding(const void* address);
[[nodiscard]] SHEAF_OS_API std::filesystem::path program_file();

/// Whether a TCP listener should set `SO_REUSEADDR`, which lets a restarted server have its port back. On Windows it
/// would let two servers share one.
[[nodiscard]] SHEAF_OS_API bool listeners_reuse_address();

// UDP sockets, which ENet opens and sets not to block. A browser has none of this.

using Socket = std::intptr_t;

struct Address {
    std::uint32_t host = 0;  ///< IPv4, in network byte order.
    std::uint16_t port = 0;
};

struct Datagram {
    Address address{};  ///< Of the other side.
    std::span<std::uint8_t> bytes;
};

/// Room for one incoming datagram, and what arrived in it.
struct ReceiveBuffer {
    std::array<std::span<std::uint8_t>, 2> parts;  ///< Filled one after the other.
    Address sender{};
    std::size_t size = 0;  ///< Zero for a datagram that did not fit.
};

/// The most datagrams that the next two take. On Linux each needs one system call for them all.
inline constexpr std::size_t max_socket_batch = 64;

/// Sends them in order, without blocking. One that the system refuses is skipped, like a packet that is lost on the
/// way. Several threads may send on one socket at once.
SHEAF_OS_API void send_datagrams(Socket socket, std::span<const Datagram> datagrams);
/// Fills buffers without blocking, and returns how many.
[[nodiscard]] SHEAF_OS_API std::size_t receive_datagrams(Socket socket, std::span<ReceiveBuffer> buffers);
/// The size of receive buffer that the system granted, which ENet cannot report.
[[nodiscard]] SHEAF_OS_API std::size_t receive_buffer_bytes(Socket socket);
/// Why this thread's last call on a socket failed.
[[nodiscard]] SHEAF_OS_API std::error_code last_socket_error();

/// A socket that is private to this process, and on which a datagram can be made to arrive at will.
class SHEAF_OS_API Doorbell {
public:
    /// Null, with `last_socket_error`, if the system has no more sockets.
    [[nodiscard]] static std::unique_ptr<Doorbell> open();

    Doorbell(Socket reader, Socket writer) : reader_(reader), writer_(writer) {}
    Doorbell(const Doorbell&) = delete;
    Doorbell& operator=(const Doorbell&) = delete;
    ~Doorbell();

    /// Makes one more read of `socket()` succeed. Returns false if the system is out of memory.
    [[nodiscard]] bool ring() const;
    /// Reading it never blocks.
    [[nodiscard]] Socket socket() const { return reader_; }

private:
    Socket reader_;
    Socket writer_;
};

}  // namespace sheaf::os
