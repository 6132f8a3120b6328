#include <sheaf/os/os.hpp>

// clang-format off: winsock2.h must come first, and the others need windows.h.
#include <winsock2.h>
#include <windows.h>
#include <mmsystem.h>
#include <psapi.h>
#include <sddl.h>
// clang-format on

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <condition_variable>
#include <istream>
#include <mutex>
#include <stdexcept>

namespace sheaf::os {
namespace {

// A console's handler can reach nothing but a global.
std::atomic<const char*> stop_signal{""};  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

BOOL WINAPI on_console_event(DWORD event) {
    if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) {
        stop_signal = event == CTRL_C_EVENT ? "Ctrl-C" : "Ctrl-Break";
        return TRUE;
    }
    stop_signal = "the closing of the console";
    // The process is ended when this returns, or else a few seconds from now. `main` has that long to finish.
    Sleep(INFINITE);
    return TRUE;
}

HANDLE handle_of(std::FILE* stream) {
    const int descriptor = _fileno(stream);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return descriptor < 0 ? INVALID_HANDLE_VALUE : reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));
}

/// A console echoes and edits a line only during a blocking read, so a thread of its own does that.
class ConsoleReader {
public:
    /// It is never destroyed, since its thread cannot be interrupted.
    static ConsoleReader& of(HANDLE console) {
        static ConsoleReader& reader = *new ConsoleReader(console);
        return reader;
    }

    std::optional<std::size_t> take(std::span<char> buffer) {
        const std::scoped_lock lock(mutex_);
        if (text_.empty()) return has_ended_ ? std::optional<std::size_t>(0) : std::nullopt;
        const std::size_t count = text_.copy(buffer.data(), buffer.size());
        text_.erase(0, count);
        was_taken_.notify_one();
        return count;
    }

private:
    explicit ConsoleReader(HANDLE console) {
        std::thread([this, console] { read_lines(console); }).detach();
    }

    void read_lines(HANDLE console) {
        constexpr DWORD most_units = 1024;
        std::array<wchar_t, most_units> wide{};
        std::array<char, 3 * most_units> text{};
        for (DWORD count = 0; ReadConsoleW(console, wide.data(), most_units, &count, nullptr) != 0;) {
            const int size = WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(count), text.data(),
                                                 static_cast<int>(text.size()), nullptr, nullptr);
            std::unique_lock lock(mutex_);
            text_.assign(text.data(), static_cast<std::size_t>(size));
            was_taken_.wait(lock, [this] { return text_.empty(); });
        }
        const std::scoped_lock lock(mutex_);
        has_ended_ = true;
    }

    std::mutex mutex_;
    std::condition_variable was_taken_;
    std::string text_;
    bool has_ended_ = false;
};

std::filesystem::path file_of(HMODULE module) {
    constexpr DWORD longest_path = 32'768;
    std::wstring name(longest_path, L'\0');
    name.resize(GetModuleFileNameW(module, name.data(), longest_path));
    return name;
}

/// The security identifier of this process's user, as text. Empty on an error.
std::string user_id() {
    alignas(TOKEN_USER) std::array<std::byte, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> user{};
    HANDLE token = nullptr;
    if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) == 0) return {};
    char* text = nullptr;
    if (DWORD size = 0; GetTokenInformation(token, TokenUser, user.data(), static_cast<DWORD>(user.size()), &size) != 0)
        ConvertSidToStringSidA(reinterpret_cast<TOKEN_USER*>(user.data())->User.Sid, &text);
    std::string id = text != nullptr ? text : "";
    LocalFree(text);
    CloseHandle(token);
    return id;
}

template <class Header>
bool read_header(std::istream& file, Header& header) {
    return static_cast<bool>(file.read(reinterpret_cast<char*>(&header), sizeof header));
}

/// The names of the DLLs that a DLL imports. None of its code runs. A damaged file gives fewer names.
std::vector<std::string> imports_of(const std::filesystem::path& file) {
    const HMODULE mapping = LoadLibraryExW(file.c_str(), nullptr, LOAD_LIBRARY_AS_IMAGE_RESOURCE);
    if (mapping == nullptr) return {};
    // The handle is the image's address, with flags in its two lowest bits.
    const char* start = reinterpret_cast<const char*>(mapping) - (reinterpret_cast<std::uintptr_t>(mapping) & 3U);
    const auto* stub = reinterpret_cast<const IMAGE_DOS_HEADER*>(start);
    const auto& header = reinterpret_cast<const IMAGE_NT_HEADERS*>(start + stub->e_lfanew)->OptionalHeader;

    std::vector<std::string> names;
    const bool is_native = header.Magic == IMAGE_NT_OPTIONAL_HDR_MAGIC;
    const std::string_view image(start, is_native ? header.SizeOfImage : 0);
    IMAGE_IMPORT_DESCRIPTOR entry{};
    for (std::uint64_t at = is_native ? header.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress : 0;
         at != 0 && at + sizeof entry <= image.size(); at += sizeof entry) {
        image.copy(reinterpret_cast<char*>(&entry), sizeof entry, at);
        if (entry.Name == 0 || entry.Name >= image.size()) break;
        const std::string_view rest = image.substr(entry.Name, MAX_PATH);
        names.emplace_back(rest.substr(0, rest.find('\0')));
    }
    FreeLibrary(mapping);
    return names;
}

/// The flag finds the DLLs that lie beside this one.
HMODULE load_dll(const std::filesystem::path& file) {
    return LoadLibraryExW(file.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
}

sockaddr_in to_socket_address(Address address) {
    sockaddr_in result{};
    result.sin_family = AF_INET;
    result.sin_port = htons(address.port);
    result.sin_addr.s_addr = address.host;
    return result;
}

WSABUF to_socket_buffer(std::span<std::uint8_t> bytes) {
    return {static_cast<ULONG>(bytes.size()), reinterpret_cast<char*>(bytes.data())};
}

}  // namespace

void prepare_program() {
    SetConsoleOutputCP(CP_UTF8);
    for (std::FILE* stream : {stdout, stderr}) {
        if (DWORD mode = 0; GetConsoleMode(handle_of(stream), &mode) != 0)
            SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    // By default a sleep ends on a multiple of 15.6 ms.
    timeBeginPeriod(1);
}

void catch_stop_signals() {
    SetConsoleCtrlHandler(on_console_event, TRUE);
    // While text is selected, a write to the console blocks, and Ctrl-C only copies.
    if (DWORD mode = 0; GetConsoleMode(handle_of(stdin), &mode) != 0)
        SetConsoleMode(handle_of(stdin), (mode | ENABLE_EXTENDED_FLAGS) & ~DWORD{ENABLE_QUICK_EDIT_MODE});
}

std::string_view stop_signal_name() {
    return stop_signal.load();
}

std::thread start_thread_without_signals(std::function<void()> body) {
    return std::thread(std::move(body));
}

bool can_block() {
    return true;
}

std::optional<std::size_t> heap_bytes_in_use() {
    return std::nullopt;
}

void advise_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

std::optional<double> take_real(std::string_view& text) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc()) return std::nullopt;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return number;
}

bool listeners_reuse_address() {
    return false;
}

bool is_plain_file_name(std::string_view name) {
    const auto size = static_cast<int>(name.size());
    return name.find_first_of(R"(:*?"<>|)") == std::string_view::npos &&
           MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, name.data(), size, nullptr, 0) > 0;
}

bool is_terminal(std::FILE* stream) {
    DWORD mode = 0;
    return GetConsoleMode(handle_of(stream), &mode) != 0;
}

bool is_pipe(std::FILE* stream) {
    return GetFileType(handle_of(stream)) == FILE_TYPE_PIPE;
}

std::optional<std::uint64_t> size_of_file(std::FILE* stream) {
    LARGE_INTEGER size{};
    if (GetFileType(handle_of(stream)) != FILE_TYPE_DISK || GetFileSizeEx(handle_of(stream), &size) == 0)
        return std::nullopt;
    return static_cast<std::uint64_t>(size.QuadPart);
}

bool wait_while_read(std::FILE* /*stream*/, std::chrono::milliseconds time) {
    std::this_thread::sleep_for(time);
    return true;
}

// It goes past the C library, which would change line endings in standard input.
std::optional<std::size_t> read_available(std::FILE* stream, std::span<char> buffer) {
    DWORD count = 0;
    if (ReadFile(handle_of(stream), buffer.data(), static_cast<DWORD>(buffer.size()), &count, nullptr) != 0)
        return count;
    if (GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF) return 0;
    errno = EIO;
    return std::nullopt;
}

std::optional<std::size_t> read_if_ready(std::FILE* stream, std::span<char> buffer) {
    if (is_terminal(stream)) return ConsoleReader::of(handle_of(stream)).take(buffer);
    if (is_pipe(stream)) {
        DWORD waiting = 0;
        if (PeekNamedPipe(handle_of(stream), nullptr, 0, nullptr, &waiting, nullptr) == 0) return 0;
        if (waiting == 0) return std::nullopt;
    }
    return read_available(stream, buffer).value_or(0);
}

std::FILE* create_private_file(const std::string& name) {
    // Full access for this user, and nothing inherited from the folder.
    const std::string owner_only = "D:P(A;;FA;;;" + user_id() + ")";
    SECURITY_ATTRIBUTES security{.nLength = sizeof security};
    HANDLE file = INVALID_HANDLE_VALUE;
    if (ConvertStringSecurityDescriptorToSecurityDescriptorA(owner_only.c_str(), SDDL_REVISION_1,
                                                             &security.lpSecurityDescriptor, nullptr) != 0) {
        file = CreateFileA(name.c_str(), GENERIC_WRITE, 0, &security, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr);
    }
    const DWORD error = GetLastError();
    LocalFree(security.lpSecurityDescriptor);
    if (file != INVALID_HANDLE_VALUE)
        return _fdopen(_open_osfhandle(reinterpret_cast<std::intptr_t>(file), _O_WRONLY | _O_BINARY), "wb");
    errno = error == ERROR_FILE_EXISTS ? EEXIST : error == ERROR_PATH_NOT_FOUND ? ENOENT : EACCES;
    return nullptr;
}

bool is_open_to_others(std::FILE* /*stream*/) {
    return false;
}

bool flush_to_disk(std::FILE* stream) {
    return std::fflush(stream) == 0 && _commit(_fileno(stream)) == 0;
}

std::string library_file_name(std::string_view name) {
    return std::string(name) + ".dll";
}

LibraryFile inspect_library(std::istream& file, std::uint64_t size) {
    IMAGE_DOS_HEADER stub{};
    if (!read_header(file, stub) || stub.e_magic != IMAGE_DOS_SIGNATURE) return LibraryFile::other;
    DWORD signature = 0;
    IMAGE_FILE_HEADER header{};
    if (!read_header(file.seekg(stub.e_lfanew), signature) || !read_header(file, header)) return LibraryFile::truncated;
    if (signature != IMAGE_NT_SIGNATURE) return LibraryFile::other;
    file.seekg(header.SizeOfOptionalHeader, std::ios::cur);
    for (WORD left = header.NumberOfSections; left > 0; --left) {
        IMAGE_SECTION_HEADER section{};
        if (!read_header(file, section) || std::uint64_t{section.PointerToRawData} + section.SizeOfRawData > size)
            return LibraryFile::truncated;
    }
    return LibraryFile::whole;
}

void* load_library_symbol(const std::filesystem::path& file, const char* symbol, const std::filesystem::path& folder) {
    // This turns off a dialogue box for a bad file.
    DWORD mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    // The loader takes a DLL that is loaded already before it searches. Adding the folder to its search instead would
    // affect the whole process.
    std::vector<HMODULE> needed;
    for (const std::string& name : imports_of(file)) {
        if (GetModuleHandleA(name.c_str()) != nullptr) continue;
        if (const HMODULE each = load_dll(folder / name)) needed.push_back(each);
    }
    const HMODULE library = load_dll(file);
    const DWORD error = GetLastError();
    for (const HMODULE each : needed) FreeLibrary(each);
    SetThreadErrorMode(mode, nullptr);
    if (library != nullptr) return reinterpret_cast<void*>(GetProcAddress(library, symbol));
    if (error == ERROR_MOD_NOT_FOUND) throw std::runtime_error("a DLL that it needs was not found");
    throw std::runtime_error(std::system_category().message(static_cast<int>(error)));
}

bool links_by_file_name() {
    return true;
}

std::filesystem::path library_holding(const void* address) {
    constexpr DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module = nullptr;
    return GetModuleHandleExW(flags, static_cast<LPCWSTR>(address), &module) != 0 ? file_of(module) : "";
}

std::vector<std::filesystem::path> loaded_libraries() {
    std::vector<HMODULE> modules(4096);
    DWORD bytes = 0;
    EnumProcessModules(GetCurrentProcess(), modules.data(), static_cast<DWORD>(modules.size() * sizeof(HMODULE)),
                       &bytes);
    modules.resize(std::min(modules.size(), bytes / sizeof(HMODULE)));
    std::vector<std::filesystem::path> files;
    files.reserve(modules.size());
    for (const HMODULE module : modules) files.push_back(file_of(module));
    return files;
}

void make_symbols_private(const std::filesystem::path& /*file*/) {}

std::filesystem::path program_file() {
    return file_of(nullptr);
}

void send_datagrams(Socket socket, std::span<const Datagram> datagrams) {
    for (const auto& [address, bytes] : datagrams) {
        const sockaddr_in to = to_socket_address(address);
        sendto(static_cast<SOCKET>(socket), reinterpret_cast<const char*>(bytes.data()), static_cast<int>(bytes.size()),
               0, reinterpret_cast<const sockaddr*>(&to), sizeof to);
    }
}

std::size_t receive_datagrams(Socket socket, std::span<ReceiveBuffer> buffers) {
    std::size_t count = 0;
    for (ReceiveBuffer& buffer : buffers) {
        std::array parts{to_socket_buffer(buffer.parts[0]), to_socket_buffer(buffer.parts[1])};
        sockaddr_in from{};
        int from_size = sizeof from;
        DWORD size = 0;
        DWORD flags = 0;
        if (WSARecvFrom(static_cast<SOCKET>(socket), parts.data(), 2, &size, &flags, reinterpret_cast<sockaddr*>(&from),
                        &from_size, nullptr, nullptr) != 0) {
            // Windows also reports here that an earlier send met a closed port. More datagrams may wait behind that.
            const int error = WSAGetLastError();
            if (error != WSAEMSGSIZE && error != WSAECONNRESET && error != WSAENETRESET) break;
            size = 0;
        }
        buffer.sender = {.host = from.sin_addr.s_addr, .port = ntohs(from.sin_port)};
        buffer.size = size;
        ++count;
    }
    return count;
}

std::size_t receive_buffer_bytes(Socket socket) {
    int bytes = 0;
    int size = sizeof bytes;
    getsockopt(static_cast<SOCKET>(socket), SOL_SOCKET, SO_RCVBUF, reinterpret_cast<char*>(&bytes), &size);
    return static_cast<std::size_t>(bytes);
}

std::error_code last_socket_error() {
    // Not every standard library knows Winsock's codes.
    switch (const int error = WSAGetLastError()) {
        case WSAEADDRINUSE: return std::make_error_code(std::errc::address_in_use);
        case WSAEADDRNOTAVAIL: return std::make_error_code(std::errc::address_not_available);
        default: return {error, std::system_category()};
    }
}

// Windows has no pairs of datagram sockets. This is one UDP socket that is connected to itself, and so hears no other.
std::unique_ptr<Doorbell> Doorbell::open() {
    const SOCKET both = WSASocketW(AF_INET, SOCK_DGRAM, 0, nullptr, 0, WSA_FLAG_NO_HANDLE_INHERIT);
    if (both == INVALID_SOCKET) return nullptr;
    auto doorbell = std::make_unique<Doorbell>(static_cast<Socket>(both), static_cast<Socket>(both));
    sockaddr_in own = to_socket_address({.host = htonl(INADDR_LOOPBACK)});
    auto* const address = reinterpret_cast<sockaddr*>(&own);
    int size = sizeof own;
    u_long never_blocks = 1;
    const bool is_ready = bind(both, address, size) == 0 && getsockname(both, address, &size) == 0 &&
                          connect(both, address, size) == 0 && ioctlsocket(both, FIONBIO, &never_blocks) == 0;
    return is_ready ? std::move(doorbell) : nullptr;
}

Doorbell::~Doorbell() {
    closesocket(static_cast<SOCKET>(reader_));
}

bool Doorbell::ring() const {
    // The datagram may arrive a moment after `send` has returned.
    constexpr int patience_ms = 100;
    const char byte = 0;
    WSAPOLLFD arrival{.fd = static_cast<SOCKET>(reader_), .events = POLLRDNORM};
    return send(static_cast<SOCKET>(writer_), &byte, 1, 0) == 1 && WSAPoll(&arrival, 1, patience_ms) == 1;
}

}  // namespace sheaf::os
