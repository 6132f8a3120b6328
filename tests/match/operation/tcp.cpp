#include "tcp.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <utility>

namespace operation {
namespace {

void attach(int descriptor, std::uint16_t port, decltype(&::connect) how) {
    const sockaddr_in place{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (how(descriptor, reinterpret_cast<const sockaddr*>(&place), sizeof place) != 0) {
        throw std::runtime_error("cannot use port " + std::to_string(port));
    }
}

}  // namespace

Tcp Tcp::reserve() {
    Tcp tcp(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    attach(tcp.descriptor_, 0, ::bind);
    return tcp;
}

Tcp Tcp::connect(std::uint16_t port) {
    Tcp tcp(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    attach(tcp.descriptor_, port, ::connect);
    return tcp;
}

Tcp::Tcp(Tcp&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

Tcp::~Tcp() {
    if (descriptor_ >= 0) close(descriptor_);
}

std::uint16_t Tcp::port() const {
    sockaddr_in place{};
    socklen_t size = sizeof place;
    getsockname(descriptor_, reinterpret_cast<sockaddr*>(&place), &size);
    return ntohs(place.sin_port);
}

void Tcp::listen() const {
    if (::listen(descriptor_, SOMAXCONN) != 0) throw std::runtime_error("cannot listen");
}

std::optional<Tcp> Tcp::accept() const {
    const int descriptor = accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC);
    if (descriptor < 0) return std::nullopt;
    return Tcp(descriptor);
}

void Tcp::shut_down() const {
    shutdown(descriptor_, SHUT_RDWR);
}

bool Tcp::send(std::string_view bytes) const {
    return ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

std::string Tcp::receive(std::string_view end) const {
    std::string text;
    std::array<char, 4096> buffer{};
    while (end.empty() || !text.ends_with(end)) {
        const ssize_t count = recv(descriptor_, buffer.data(), buffer.size(), 0);
        if (count <= 0) break;
        text.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return text;
}

}  // namespace operation
