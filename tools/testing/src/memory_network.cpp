#include <sheaf/net/detail/transport.hpp>
#include <sheaf/testing/detail/memory_network.hpp>

#include <deque>
#include <map>

namespace sheaf::detail {

/// The part of an in-memory transport that others write to. Its transport is its only owner.
struct MemoryEndpoint {
    struct Queued {
        TransportEvent event;
        MemoryLane::Bytes bytes;
    };

    std::deque<Queued> inbox;
    std::map<PeerId, std::shared_ptr<MemoryPath>> peers;
    PeerId own_id = 0;  ///< For a client: its id on the server.
};

/// Both directions between one client and the server. It outlives the connections that use it.
struct MemoryPath {
    MemoryLane to_client;
    MemoryLane to_server;
    PeerId id = 0;  ///< Of its latest connection. Earlier connections carry nothing.
    bool is_cut = false;

    /// Directs a lane to `destination`, and reports there that `sender` has connected.
    static void attach(MemoryLane& lane, const std::shared_ptr<MemoryEndpoint>& destination, PeerId sender) {
        lane.destination_ = destination;
        lane.sender_ = sender;
        lane.post(TransportEvent::Kind::connected, {});
    }

    static void send(MemoryLane& lane, TransportEvent::Kind kind, std::span<const std::uint8_t> bytes) {
        if (kind == TransportEvent::Kind::packet) return lane.send_packet(bytes);
        lane.post(kind, {bytes.begin(), bytes.end()});
    }

    /// Breaks the connection without notifying either side.
    void sever() {
        to_client.destination_.reset();
        to_server.destination_.reset();
    }
};

void MemoryLane::drop(std::size_t index) {
    check_index(index);
    held_.erase(held_.begin() + static_cast<std::ptrdiff_t>(index));
}

void MemoryLane::deliver(std::size_t index) {
    deliver_copy(index);
    drop(index);
}

void MemoryLane::deliver_copy(std::size_t index) {
    check_index(index);
    post(TransportEvent::Kind::packet, held_[index]);
}

void MemoryLane::replace(std::size_t index, Bytes bytes) {
    check_index(index);
    held_[index] = std::move(bytes);
}

void MemoryLane::release_all() {
    for (Bytes& bytes : held_) post(TransportEvent::Kind::packet, std::move(bytes));
    held_.clear();
    holding_ = false;
}

void MemoryLane::send_packet(std::span<const std::uint8_t> bytes) {
    if (tap_) tap_(bytes);
    if (to_drop_ > 0) {
        --to_drop_;
    } else if (holding_) {
        held_.emplace_back(bytes.begin(), bytes.end());
    } else {
        post(TransportEvent::Kind::packet, {bytes.begin(), bytes.end()});
    }
}

void MemoryLane::post(TransportEvent::Kind kind, Bytes bytes) const {
    const std::shared_ptr<MemoryEndpoint> destination = destination_.lock();
    if (!destination) return;
    TransportEvent event{.kind = kind, .peer = sender_};
    if (kind == TransportEvent::Kind::disconnected) event.reason = closed_by_peer_reason;
    destination->inbox.push_back({.event = std::move(event), .bytes = std::move(bytes)});
}

void MemoryLane::check_index(std::size_t index) const {
    if (index < held_.size()) return;
    throw std::out_of_range("MemoryLane: no packet " + std::to_string(index) + " among the " +
                            std::to_string(held_.size()) + " held");
}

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
        if (drained_ < max_events_per_drain) event = next_event();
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
        const std::shared_ptr<MemoryPath> path = found->second;  // A tap may disconnect the peer.
        if (path->id != (is_server_ ? peer : endpoint_->own_id)) return;
        MemoryPath::send(is_server_ ? path->to_client : path->to_server, kind, bytes);
    }

    std::optional<TransportEvent> next_event() {
        while (!endpoint_->inbox.empty()) {
            current_ = std::move(endpoint_->inbox.front());
            endpoint_->inbox.pop_front();
            current_.event.bytes = current_.bytes;
            if (endpoint_->peers.contains(current_.event.peer)) return current_.event;
        }
        return std::nullopt;
    }

    std::shared_ptr<MemoryEndpoint> endpoint_;
    MemoryEndpoint::Queued current_;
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
    paths_.push_back(std::make_shared<MemoryPath>());
    return open(paths_.size() - 1, static_cast<PeerId>(paths_.size()));
}

std::unique_ptr<Transport> MemoryNetwork::reconnect(std::size_t client) {
    path(client).sever();
    reconnected_.push_back(client);
    return open(client, first_later_peer + static_cast<PeerId>(reconnected_.size() - 1));
}

std::size_t MemoryNetwork::client_of(PeerId peer) const {
    return peer < first_later_peer ? peer - 1 : reconnected_.at(peer - first_later_peer);
}

std::unique_ptr<Transport> MemoryNetwork::open(std::size_t client, PeerId peer) {
    auto endpoint = std::make_shared<MemoryEndpoint>();
    endpoint->peers[server_peer] = paths_[client];
    const std::shared_ptr<MemoryEndpoint> server = listener_.lock();
    if (server && !paths_[client]->is_cut) {
        paths_[client]->id = endpoint->own_id = peer;
        server->peers[peer] = paths_[client];
        MemoryPath::attach(paths_[client]->to_server, server, peer);
        MemoryPath::attach(paths_[client]->to_client, endpoint, server_peer);
    } else {
        endpoint->inbox.push_back({.event = disconnection(server_peer, "no server answered at memory:server", true)});
    }
    return std::make_unique<MemoryTransport>(std::move(endpoint), false);
}

MemoryLane& MemoryNetwork::to_client(std::size_t client) {
    return path(client).to_client;
}

MemoryLane& MemoryNetwork::to_server(std::size_t client) {
    return path(client).to_server;
}

void MemoryNetwork::cut(std::size_t client) {
    path(client).is_cut = true;
    path(client).sever();
}

void MemoryNetwork::restore(std::size_t client) {
    path(client).is_cut = false;
}

MemoryPath& MemoryNetwork::path(std::size_t client) {
    if (client >= paths_.size()) throw std::out_of_range("MemoryNetwork: no client " + std::to_string(client));
    return *paths_[client];
}

}  // namespace sheaf::detail
