#pragma once

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/detail/udp_transport.hpp>

#include "transport_log.hpp"
#include "udp/udp_address.hpp"

#include <enet/enet.h>
#include <catch.hpp>

#include <array>
#include <cstdlib>
#include <deque>
#include <functional>
#include <limits>
#include <memory>
#include <optional>

namespace udp_rig {

using namespace transport_log;

/// The order of its fields differs between systems.
inline ENetBuffer enet_buffer(void* data, std::size_t size) {
    ENetBuffer buffer{};
    buffer.data = data;
    buffer.dataLength = size;
    return buffer;
}

/// A bare UDP socket on a free loopback port.
class Socket {
public:
    struct Datagram {
        ENetAddress from;
        std::string content;
    };

    Socket() {
        REQUIRE(enet_socket_bind(socket_, &address_) == 0);
        enet_socket_get_address(socket_, &address_);
        enet_socket_set_option(socket_, ENET_SOCKOPT_NONBLOCK, 1);
    }
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;
    ~Socket() { enet_socket_destroy(socket_); }

    [[nodiscard]] std::uint16_t port() const { return address_.port; }

    void send(std::uint16_t to_port, std::string content) const {
        const ENetAddress to = parse_listen_address("127.0.0.1", to_port);
        const ENetBuffer buffer = enet_buffer(content.data(), content.size());
        enet_socket_send(socket_, &to, &buffer, 1);
    }

    [[nodiscard]] std::optional<Datagram> receive() const {
        std::array<char, 4096> content{};
        ENetBuffer buffer = enet_buffer(content.data(), content.size());
        ENetAddress from{};
        const int size = enet_socket_receive(socket_, &from, &buffer, 1);
        if (size <= 0) return std::nullopt;
        return Datagram{.from = from, .content = std::string(content.data(), size)};
    }

private:
    ENetSocket socket_ = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
    ENetAddress address_ = parse_listen_address("127.0.0.1", 0);
};

/// Counts the bytes that ENet asks for while it lives.
class AllocationCount {
public:
    AllocationCount() {
        install([](std::size_t size) {
            total() += size;
            return std::malloc(size);
        });
    }
    AllocationCount(const AllocationCount&) = delete;
    AllocationCount& operator=(const AllocationCount&) = delete;
    ~AllocationCount() {
        install([](std::size_t size) { return std::malloc(size); });
    }

    [[nodiscard]] std::size_t bytes() const { return total() - start_; }

private:
    static std::size_t& total() {
        static std::size_t sum = 0;
        return sum;
    }
    static void install(void* (*allocate)(std::size_t)) {
        const ENetCallbacks callbacks{.malloc = allocate, .free = [](void* memory) { std::free(memory); }};
        enet_initialize_with_callbacks(ENET_VERSION, &callbacks);
    }

    std::size_t start_ = total();
};

/// A transport and all that it has reported.
struct UdpEnd {
    std::unique_ptr<UdpTransport> transport;
    Log log;
};

/// A server and its clients on loopback.
struct Rig {
    explicit Rig(std::size_t max_peers = 4, std::optional<std::size_t> max_per_address = std::nullopt,
                 sheaf::TaskSystem* tasks = nullptr)
        : server{.transport = listen_udp("127.0.0.1", 0, max_peers, max_per_address, tasks)} {}

    /// Connects, and waits for the client's first event.
    UdpEnd& add_client(std::uint16_t port = 0) {
        UdpEnd& client = clients.emplace_back();
        client.transport = connect_udp("127.0.0.1", port != 0 ? port : server.transport->port());
        run_until([&] { return !client.log.empty(); });
        return client;
    }

    /// Connects, waits until both sides know, and clears their logs.
    UdpEnd& join(std::uint16_t port = 0) {
        UdpEnd& client = add_client(port);
        run_until([&] { return !server.log.empty(); });
        REQUIRE(client.log == Log{"1 connected"});
        REQUIRE_THAT(server.log.front(), ContainsSubstring(" connected"));
        client.log.clear();
        server.log.clear();
        return client;
    }

    void step() {
        if (on_step) on_step();
        serve(server);
        for (UdpEnd& client : clients) serve(client);
        server.transport->wait(NetTime{0.001});
    }

    void run_until(const std::function<bool()>& done) {
        const NetTime deadline = steady_now() + NetTime{30};
        while (!done()) {
            if (steady_now() > deadline) FAIL("the condition never came true");
            step();
        }
    }

    void serve(UdpEnd& side) const {
        if (!side.transport) return;
        for (std::string& line : drain(*side.transport, now)) side.log.push_back(std::move(line));
        side.transport->flush(now);
    }

    UdpEnd server;
    std::deque<UdpEnd> clients;
    std::function<void()> on_step;
    NetTime now{};  ///< Stands still unless a test moves it, so a slow machine misses no deadline.
};

/// Stands between a rig's server and one client, and can add datagrams that seem to come from either.
class Relay {
public:
    explicit Relay(Rig& rig) : server_port_(rig.server.transport->port()) {
        rig.on_step = [this] { forward(); };
    }

    [[nodiscard]] std::uint16_t port() const { return socket_.port(); }
    /// While it is not open, all is lost.
    void set_open(bool is_open) { pass_only(is_open ? std::numeric_limits<std::size_t>::max() : 0); }
    /// Loses all after so many datagrams.
    void pass_only(std::size_t count) { left_to_pass_ = count; }

    /// Sends ENet commands under the header that the genuine sender last used.
    void inject(bool to_server, const std::string& commands) const {
        std::string header = to_server ? client_header_ : server_header_;
        header[0] = static_cast<char>(header[0] | (ENET_PROTOCOL_HEADER_FLAG_SENT_TIME >> 8));
        inject_datagram(to_server, header + std::string(2, '\0') + commands);
    }

    /// What the genuine sender last put in the first two bytes of a datagram, without the flags.
    [[nodiscard]] std::string recipient(bool to_server) const {
        std::string header = to_server ? client_header_ : server_header_;
        header[0] = static_cast<char>(header[0] & ~(ENET_PROTOCOL_HEADER_FLAG_MASK >> 8));
        return header;
    }
    /// Sends a whole datagram from the genuine sender's address, or else from `other`.
    void inject_datagram(bool to_server, const std::string& content, const Socket* other = nullptr) const {
        (other != nullptr ? *other : socket_).send(to_server ? server_port_ : client_port_, content);
    }

private:
    void forward() {
        while (const std::optional<Socket::Datagram> datagram = socket_.receive()) {
            const bool to_server = datagram->from.port != server_port_;
            if (to_server) client_port_ = datagram->from.port;
            (to_server ? client_header_ : server_header_) = datagram->content.substr(0, 2);
            if (left_to_pass_ == 0) continue;
            --left_to_pass_;
            socket_.send(to_server ? server_port_ : client_port_, datagram->content);
        }
    }

    Socket socket_;
    std::uint16_t server_port_;
    std::uint16_t client_port_ = 0;
    std::string client_header_;
    std::string server_header_;
    std::size_t left_to_pass_ = std::numeric_limits<std::size_t>::max();
};

}  // namespace udp_rig
