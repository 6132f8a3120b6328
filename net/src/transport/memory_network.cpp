#include <sheaf/net/detail/memory_network.hpp>

#include "transport/memory_link.hpp"
#include "transport/transport_rules.hpp"

#include <stdexcept>
#include <string>
#include <utility>

namespace sheaf::detail {
namespace {

class MemoryTransport final : public Transport {
public:
    MemoryTransport(std::shared_ptr<MemoryEndpoint> endpoint, bool is_server)
        : endpoint_(std::move(endpoint)), is_server_(is_server) {}

    ~MemoryTransport() override {
        while (!endpoint_->peers.empty()) disconnect(endpoint_->peers.begin()->first);
    }

    std::optional<TransportEvent> poll(NetTime /*now*/) override {
        std::optional<TransportEvent> event;
        if (drained_ < max_events_per_drain) event = next_arrival();
        drained_ = event ? drained_ + 1 : 0;
        if (event && event->kind == Kind::disconnected) endpoint_->peers.erase(event->peer);
        return event;
    }

    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) override {
        check_send_size("message", bytes.size(), max_message_bytes());
        send(peer, Kind::message, bytes);
    }

    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) override {
        check_send_size("packet", bytes.size(), largest_packet_limit);
        send(peer, Kind::packet, bytes);
    }

    void disconnect(PeerId peer) override {
        send(peer, Kind::disconnected, {});
        endpoint_->peers.erase(peer);
    }

    void flush(NetTime /*now*/) override {}
    void wait(NetTime /*at_most*/) override {}
    [[nodiscard]] bool idle() const override { return true; }
    [[nodiscard]] std::size_t max_packet_bytes(PeerId /*peer*/) const override { return largest_packet_limit; }

    [[nodiscard]] std::size_t max_message_bytes() const override {
        return is_server_ ? max_message_bytes_to_client : max_message_bytes_to_server;
    }

    [[nodiscard]] std::string address(PeerId peer) const override {
        if (!endpoint_->peers.contains(peer)) return {};
        return is_server_ ? "memory:" + std::to_string(peer) : "memory:server";
    }

private:
    using Kind = TransportEvent::Kind;

    void send(PeerId peer, Kind kind, std::span<const std::uint8_t> bytes) {
        const auto found = endpoint_->peers.find(peer);
        if (found == endpoint_->peers.end()) return;
        const std::shared_ptr<MemoryLink> link = found->second;  // A tap may disconnect the peer.
        if (link->id != (is_server_ ? peer : endpoint_->own_id)) return;
        MemoryLink::send(is_server_ ? link->to_client : link->to_server, kind, bytes);
    }

    std::optional<TransportEvent> next_arrival() {
        while (!endpoint_->inbox.empty()) {
            current_ = std::move(endpoint_->inbox.front());
            endpoint_->inbox.pop_front();
            current_.event.bytes = current_.bytes;
            if (endpoint_->peers.contains(current_.event.peer)) return current_.event;
        }
        return std::nullopt;
    }

    std::shared_ptr<MemoryEndpoint> endpoint_;
    MemoryEndpoint::Arrival current_;
    std::size_t drained_ = 0;
    bool is_server_;
};

}  // namespace

std::unique_ptr<Transport> MemoryNetwork::listen() {
    if (!listener_.expired()) throw std::logic_error("MemoryNetwork: there is a listener already");
    auto endpoint = std::make_shared<MemoryEndpoint>();
    listener_ = endpoint;
    return std::make_unique<MemoryTransport>(std::move(endpoint), true);
}

std::unique_ptr<Transport> MemoryNetwork::connect() {
    links_.push_back(std::make_shared<MemoryLink>());
    return open(links_.size() - 1, static_cast<PeerId>(links_.size()));
}

std::unique_ptr<Transport> MemoryNetwork::reconnect(std::size_t client) {
    link(client).sever();
    reconnected_.push_back(client);
    return open(client, first_later_peer + static_cast<PeerId>(reconnected_.size() - 1));
}

std::size_t MemoryNetwork::client_of(PeerId peer) const {
    return peer < first_later_peer ? peer - 1 : reconnected_.at(peer - first_later_peer);
}

std::unique_ptr<Transport> MemoryNetwork::open(std::size_t client, PeerId peer) {
    auto endpoint = std::make_shared<MemoryEndpoint>();
    const std::shared_ptr<MemoryEndpoint> server = listener_.lock();
    if (server && !links_[client]->is_cut) {
        MemoryLink::join(links_[client], server, endpoint, peer);
    } else {
        endpoint->peers[server_peer] = links_[client];
        endpoint->inbox.push_back({.event = disconnection(server_peer, "no server answered at memory:server", true)});
    }
    return std::make_unique<MemoryTransport>(std::move(endpoint), false);
}

MemoryLane& MemoryNetwork::to_client(std::size_t client) {
    return link(client).to_client;
}

MemoryLane& MemoryNetwork::to_server(std::size_t client) {
    return link(client).to_server;
}

void MemoryNetwork::cut(std::size_t client) {
    link(client).is_cut = true;
    link(client).sever();
}

void MemoryNetwork::restore(std::size_t client) {
    link(client).is_cut = false;
}

MemoryLink& MemoryNetwork::link(std::size_t client) {
    if (client >= links_.size()) throw std::out_of_range("MemoryNetwork: no client " + std::to_string(client));
    return *links_[client];
}

}  // namespace sheaf::detail
