#include "run/relay.hpp"

#include "run/meter.hpp"
#include "system/checked.hpp"

#include <sheaf/net/detail/bottleneck.hpp>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <vector>

namespace sheaf::bench {
namespace {

sockaddr_in loopback_address(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

/// Socket 0 faces the clients. Each client has one more, so that the server can tell them apart.
class Forwarder {
public:
    Forwarder(std::uint16_t server_port, Relay::LinkOf link_of)
        : server_port_(server_port), link_of_(std::move(link_of)) {
        open_for(0);
    }

    std::uint16_t port() const {
        sockaddr_in address{};
        socklen_t size = sizeof address;
        qa::checked(getsockname(sockets_.front().fd, reinterpret_cast<sockaddr*>(&address), &size), "name a socket");
        return ntohs(address.sin_port);
    }

    void serve() {
        const auto wait = waiting_.empty() ? std::chrono::seconds(1) : waiting_.begin()->first - Clock::now();
        const auto wait_ms = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(wait).count());
        poll(sockets_.data(), sockets_.size(), std::max(wait_ms, 0));
        for (std::size_t index = 0; index < sockets_.size(); ++index) {
            while (sockets_[index].revents != 0 && receive(index)) {
            }
        }
        for (; !waiting_.empty() && waiting_.begin()->first <= Clock::now(); waiting_.erase(waiting_.begin())) {
            const Datagram& datagram = waiting_.begin()->second;
            const sockaddr_in address = loopback_address(datagram.port);
            sendto(datagram.socket, datagram.bytes.data(), datagram.bytes.size(), 0,
                   reinterpret_cast<const sockaddr*>(&address), sizeof address);
        }
    }

private:
    struct Datagram {
        int socket = -1;
        std::uint16_t port = 0;
        std::vector<char> bytes;
    };

    /// Returns the index of that client's socket.
    std::size_t open_for(std::uint16_t client_port) {
        const auto known = std::ranges::find(client_ports_, client_port);
        if (known != client_ports_.end()) return known - client_ports_.begin();
        const int opened = qa::checked(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0), "open a socket");
        const sockaddr_in address = loopback_address(0);
        qa::checked(bind(opened, reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind a socket");
        qa::checked(setsockopt(opened, SOL_SOCKET, SO_RCVBUF, &socket_buffer_bytes, sizeof(int)),
                    "size a socket's buffer");
        sockets_.push_back({.fd = opened, .events = POLLIN});
        client_ports_.push_back(client_port);
        return sockets_.size() - 1;
    }

    bool receive(std::size_t index) {
        sockaddr_in from{};
        socklen_t from_size = sizeof from;
        const ssize_t size = recvfrom(sockets_[index].fd, buffer_.data(), buffer_.size(), 0,
                                      reinterpret_cast<sockaddr*>(&from), &from_size);
        if (size < 0) return false;
        const std::size_t client_index = index == 0 ? open_for(ntohs(from.sin_port)) : index;
        const LinkSpec link = link_of_(static_cast<std::uint32_t>(client_index - 1));
        if (roll() < link.loss) return true;
        const Datagram datagram{.socket = sockets_[index == 0 ? client_index : 0].fd,
                                .port = index == 0 ? server_port_ : client_ports_[index],
                                .bytes = {buffer_.begin(), buffer_.begin() + size}};
        detail::Bottleneck& bottleneck = bottlenecks_[{datagram.socket, datagram.port}];
        for (int copies = roll() < link.duplicate ? 2 : 1; copies > 0; --copies) {
            const detail::NetTime now = Clock::now().time_since_epoch();
            if (bottleneck.is_full(link, now)) break;
            const auto due = bottleneck.enqueue(link, datagram.bytes.size(), now) + link.delay + link.jitter * roll();
            waiting_.emplace(Clock::time_point(std::chrono::duration_cast<Clock::duration>(due)), datagram);
        }
        return true;
    }

    double roll() { return std::uniform_real_distribution()(random_); }

    std::uint16_t server_port_;
    Relay::LinkOf link_of_;
    std::vector<pollfd> sockets_;
    std::vector<std::uint16_t> client_ports_;
    std::multimap<Clock::time_point, Datagram> waiting_;
    std::map<std::pair<int, std::uint16_t>, detail::Bottleneck> bottlenecks_;  // By socket and destination port.
    std::mt19937 random_;
    std::array<char, 4096> buffer_{};
};

}  // namespace

Relay::Relay(std::uint16_t server_port, const LinkOf& link_of)
    : process_("the relay", [&] {
          Forwarder forwarder(server_port, link_of);
          *port_ = forwarder.port();
          while (true) forwarder.serve();
      }) {
    wait_until([&] { return process_.has_ended() || *port_ != 0; });
}

}  // namespace sheaf::bench
