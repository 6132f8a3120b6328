#include <sheaf/os/os.hpp>

#include <mach-o/dyld.h>
#include <mach-o/loader.h>
#include <malloc/malloc.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <climits>
#include <istream>

namespace sheaf::os {

bool can_block() {
    return true;
}

std::optional<std::size_t> heap_bytes_in_use() {
    malloc_statistics_t statistics{};
    malloc_zone_statistics(nullptr, &statistics);
    return statistics.size_in_use;
}

void advise_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

std::string library_file_name(std::string_view name) {
    return "lib" + std::string(name) + ".dylib";
}

// The loader itself refuses a file whose segments reach past its end.
LibraryFile inspect_library(std::istream& file, std::uint64_t /*size*/) {
    constexpr std::uint32_t universal_magic = 0xbebafeca;
    std::uint32_t magic = 0;
    file.read(reinterpret_cast<char*>(&magic), sizeof magic);
    return magic == MH_MAGIC_64 || magic == universal_magic ? LibraryFile::whole : LibraryFile::other;
}

std::vector<std::filesystem::path> loaded_libraries() {
    std::vector<std::filesystem::path> files;
    std::error_code ignored;
    for (std::uint32_t index = 0; const char* name = _dyld_get_image_name(index); ++index)
        files.push_back(std::filesystem::weakly_canonical(name, ignored));
    return files;
}

void make_symbols_private(const std::filesystem::path& /*file*/) {}

std::filesystem::path program_file() {
    std::array<char, PATH_MAX> name{};
    auto size = static_cast<std::uint32_t>(name.size());
    if (_NSGetExecutablePath(name.data(), &size) != 0) return {};
    std::error_code ignored;
    return std::filesystem::weakly_canonical(name.data(), ignored);
}

void send_datagrams(Socket socket, std::span<const Datagram> datagrams) {
    for (const auto& [address, bytes] : datagrams) {
        const sockaddr_in to{.sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr = {address.host}};
        sendto(static_cast<int>(socket), bytes.data(), bytes.size(), 0, reinterpret_cast<const sockaddr*>(&to),
               sizeof to);
    }
}

std::size_t receive_datagrams(Socket socket, std::span<ReceiveBuffer> buffers) {
    std::size_t count = 0;
    for (ReceiveBuffer& buffer : buffers) {
        const auto& [first, second] = buffer.parts;
        std::array<iovec, 2> parts{{{first.data(), first.size()}, {second.data(), second.size()}}};
        sockaddr_in from{};
        msghdr message{.msg_name = &from, .msg_namelen = sizeof from, .msg_iov = parts.data(), .msg_iovlen = 2};
        const ssize_t size = recvmsg(static_cast<int>(socket), &message, 0);
        if (size < 0) break;
        buffer.sender = {.host = from.sin_addr.s_addr, .port = ntohs(from.sin_port)};
        buffer.size = (message.msg_flags & MSG_TRUNC) == 0 ? static_cast<std::size_t>(size) : 0;
        ++count;
    }
    return count;
}

}  // namespace sheaf::os
