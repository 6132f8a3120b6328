#include "udp/socket_calls.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

void send_datagrams(ENetSocket socket, std::span<const Datagram> datagrams) {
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
        next += std::max(sendmmsg(socket, &messages[next], left, MSG_DONTWAIT | MSG_NOSIGNAL), 1);
    }
}

std::size_t receive_datagrams(ENetSocket socket, std::span<ReceiveBuffer> buffers) {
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
    const int count = recvmmsg(socket, messages.data(), static_cast<unsigned>(buffers.size()), MSG_DONTWAIT, nullptr);
    for (int index = 0; index < count; ++index) {
        buffers[index].sender = {.host = addresses[index].sin_addr.s_addr, .port = ntohs(addresses[index].sin_port)};
        buffers[index].size = (messages[index].msg_hdr.msg_flags & MSG_TRUNC) == 0 ? messages[index].msg_len : 0;
    }
    return std::max(count, 0);
}

std::size_t receive_buffer_bytes(ENetSocket socket) {
    int bytes = 0;
    socklen_t size = sizeof bytes;
    return getsockopt(socket, SOL_SOCKET, SO_RCVBUF, &bytes, &size) == 0 ? static_cast<std::size_t>(bytes) : 0;
}

std::optional<Doorbell> Doorbell::open() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()) != 0) return std::nullopt;
    return Doorbell(ends[0], ends[1]);
}

bool Doorbell::ring() const {
    const char byte = 0;
    return send(writer_.get(), &byte, 1, MSG_NOSIGNAL) == 1;
}

}  // namespace sheaf::detail
