#include "udp/udp_address.hpp"

#include "transport/address_errors.hpp"

#include <array>
#include <stdexcept>

namespace sheaf::detail {

ENetAddress parse_listen_address(const std::string& text, std::uint16_t port) {
    ENetAddress address{.host = 0, .port = port};
    if (enet_address_set_host_ip(&address, text == "localhost" ? "127.0.0.1" : text.c_str()) != 0) {
        throw std::runtime_error("cannot listen on " + quoted_address(text) +
                                 ": not an IPv4 address such as 127.0.0.1");
    }
    return address;
}

ENetAddress resolve_server_address(const std::string& host, std::uint16_t port) {
    const std::string failure = "cannot connect to " + quoted_address(host);
    if (port == 0) throw std::runtime_error(failure + ": the port must be from 1 to 65535");
    if (host.find(':') != std::string::npos) throw std::runtime_error(failure + ": only IPv4 is supported");
    ENetAddress address{.host = 0, .port = port};
    if (host.empty() || enet_address_set_host(&address, host.c_str()) != 0) {
        throw std::runtime_error(failure + ": unknown host");
    }
    // A server on 0.0.0.0 answers this machine from 127.0.0.1, and ENet ignores an answer from another address.
    if (address.host == ENET_HOST_ANY) return parse_listen_address("localhost", port);
    return address;
}

bool is_loopback(const ENetAddress& address) {
    return address_text(address).starts_with("127.");
}

std::string address_text(const ENetAddress& address) {
    std::array<char, 16> host{};
    enet_address_get_host_ip(&address, host.data(), host.size());
    return std::string(host.data()) + ":" + std::to_string(address.port);
}

}  // namespace sheaf::detail
