#include "lossy_wire.hpp"

#include "system/checked.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <span>

namespace sheaf::soak {
namespace {

sockaddr_in loopback(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

qa::Descriptor open_socket() {
    qa::Descriptor opened(qa::checked(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "open a socket"));
    const sockaddr_in local = loopback(0);
    qa::checked(bind(opened.get(), reinterpret_cast<const sockaddr*>(&local), sizeof local), "bind a socket");
    return opened;
}

/// Gives `take` each waiting datagram and the port that it came from.
template <class Take>
void receive_all(const qa::Descriptor& from, const Take& take) {
    std::array<char, 4096> buffer;
    while (true) {
        sockaddr_in sender{};
        socklen_t length = sizeof sender;
        const ssize_t size =
            recvfrom(from.get(), buffer.data(), buffer.size(), 0, reinterpret_cast<sockaddr*>(&sender), &length);
        if (size < 0) return;
        take(std::span<const char>(buffer.data(), static_cast<std::size_t>(size)), ntohs(sender.sin_port));
    }
}

void send_datagram(const qa::Descriptor& from, std::uint16_t port, std::span<const char> bytes) {
    const sockaddr_in target = loopback(port);
    sendto(from.get(), bytes.data(), bytes.size(), 0, reinterpret_cast<const sockaddr*>(&target), sizeof target);
}

}  // namespace

LossyWire::LossyWire(std::uint16_t server_port, double loss, std::uint64_t seed)
    : front_(open_socket()), back_(open_socket()), server_port_(server_port), random_(seed), is_lost_(loss) {
    sockaddr_in local{};
    socklen_t length = sizeof local;
    qa::checked(getsockname(front_.get(), reinterpret_cast<sockaddr*>(&local), &length), "get a socket's address");
    port_ = ntohs(local.sin_port);
}

void LossyWire::pump() {
    receive_all(front_, [&](std::span<const char> bytes, std::uint16_t sender) {
        if (std::exchange(client_port_, sender) != sender) back_ = open_socket();
        if (passes()) send_datagram(back_, server_port_, bytes);
    });
    receive_all(back_, [&](std::span<const char> bytes, std::uint16_t sender) {
        if (sender == server_port_ && passes()) send_datagram(front_, client_port_, bytes);
    });
}

}  // namespace sheaf::soak
