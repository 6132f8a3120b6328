#include <sheaf/os/os.hpp>

#include <link.h>
#include <malloc.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <cassert>
#include <cstring>
#include <fstream>
#include <istream>

// AddressSanitizer has a heap of its own. Without it this function's address is null.
extern "C" [[gnu::weak]] std::size_t
__sanitizer_get_current_allocated_bytes();  // NOLINT(readability-identifier-naming)

namespace sheaf::os {

bool can_block() {
    return true;
}

std::optional<std::size_t> heap_bytes_in_use() {
    if (__sanitizer_get_current_allocated_bytes != nullptr) return __sanitizer_get_current_allocated_bytes();
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
    // Large blocks are mapped one by one, and counted apart.
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    return std::nullopt;
#endif
}

void advise_huge_pages(void* start, std::size_t bytes) {
    madvise(start, bytes, MADV_HUGEPAGE);
}

std::string library_file_name(std::string_view name) {
    return "lib" + std::string(name) + ".so";
}

LibraryFile inspect_library(std::istream& file, std::uint64_t size) {
    ElfW(Ehdr) header{};
    file.read(reinterpret_cast<char*>(&header), sizeof header);
    if (!file || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return LibraryFile::other;
    // The table of sections comes last.
    const std::uint64_t table_bytes = std::uint64_t{header.e_shnum} * header.e_shentsize;
    return header.e_shoff > size || table_bytes > size - header.e_shoff ? LibraryFile::truncated : LibraryFile::whole;
}

std::vector<std::filesystem::path> loaded_libraries() {
    std::vector<std::filesystem::path> files;
    const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        static_cast<std::vector<std::filesystem::path>*>(list)->emplace_back(library->dlpi_name);
        return 0;
    };
    dl_iterate_phdr(add, &files);
    std::error_code ignored;
    for (std::filesystem::path& file : files) file = std::filesystem::weakly_canonical(file, ignored);
    return files;
}

void make_symbols_private(const std::filesystem::path& file) {
    std::error_code ignored;
    std::filesystem::permissions(file, std::filesystem::perms::owner_write, std::filesystem::perm_options::add,
                                 ignored);
    std::fstream stream(file, std::ios::binary | std::ios::in | std::ios::out);
    const auto read_at = [&](std::uint64_t offset, auto& part) {
        return static_cast<bool>(
            stream.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&part), sizeof part));
    };
    ElfW(Ehdr) header{};
    ElfW(Shdr) section{};
    read_at(0, header);
    for (std::uint64_t index = 0; index < header.e_shnum && section.sh_type != SHT_DYNSYM; ++index)
        read_at(header.e_shoff + index * header.e_shentsize, section);
    ElfW(Sym) symbol{};
    for (std::uint64_t at = 0;
         section.sh_type == SHT_DYNSYM && at < section.sh_size && read_at(section.sh_offset + at, symbol);
         at += sizeof symbol) {
        if (ELF64_ST_BIND(symbol.st_info) != STB_GNU_UNIQUE) continue;
        symbol.st_info = static_cast<unsigned char>(ELF64_ST_INFO(STB_WEAK, symbol.st_info));
        stream.seekp(static_cast<std::streamoff>(section.sh_offset + at))
            .write(reinterpret_cast<const char*>(&symbol), sizeof symbol);
    }
}

std::filesystem::path program_file() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

void send_datagrams(Socket socket, std::span<const Datagram> datagrams) {
    assert(datagrams.size() <= max_socket_batch);
    std::array<sockaddr_in, max_socket_batch> addresses;
    std::array<iovec, max_socket_batch> parts;
    std::array<mmsghdr, max_socket_batch> messages;
    for (std::size_t index = 0; index < datagrams.size(); ++index) {
        const auto& [address, bytes] = datagrams[index];
        addresses[index] = {.sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr = {address.host}};
        parts[index] = {bytes.data(), bytes.size()};
        messages[index] = {.msg_hdr = {.msg_name = &addresses[index],
                                       .msg_namelen = sizeof(sockaddr_in),
                                       .msg_iov = &parts[index],
                                       .msg_iovlen = 1}};
    }
    // A call stops before the first datagram that fails. The next call then fails on it, and it is skipped.
    for (std::size_t next = 0; next < datagrams.size();) {
        const auto left = static_cast<unsigned>(datagrams.size() - next);
        next += std::max(sendmmsg(static_cast<int>(socket), &messages[next], left, MSG_DONTWAIT | MSG_NOSIGNAL), 1);
    }
}

std::size_t receive_datagrams(Socket socket, std::span<ReceiveBuffer> buffers) {
    assert(buffers.size() <= max_socket_batch);
    std::array<sockaddr_in, max_socket_batch> addresses;
    std::array<std::array<iovec, 2>, max_socket_batch> parts;
    std::array<mmsghdr, max_socket_batch> messages;
    for (std::size_t index = 0; index < buffers.size(); ++index) {
        const auto& [first, second] = buffers[index].parts;
        parts[index] = {{{first.data(), first.size()}, {second.data(), second.size()}}};
        messages[index] = {.msg_hdr = {.msg_name = &addresses[index],
                                       .msg_namelen = sizeof(sockaddr_in),
                                       .msg_iov = parts[index].data(),
                                       .msg_iovlen = 2}};
    }
    // No error means that the socket is broken for good, so each counts as an empty socket.
    const int count = recvmmsg(static_cast<int>(socket), messages.data(), static_cast<unsigned>(buffers.size()),
                               MSG_DONTWAIT, nullptr);
    for (int index = 0; index < count; ++index) {
        buffers[index].sender = {.host = addresses[index].sin_addr.s_addr, .port = ntohs(addresses[index].sin_port)};
        buffers[index].size = (messages[index].msg_hdr.msg_flags & MSG_TRUNC) == 0 ? messages[index].msg_len : 0;
    }
    return std::max(count, 0);
}

}  // namespace sheaf::os
