#include "transport/address_errors.hpp"
#include "websocket/beast/websocket_connection.hpp"
#include "websocket/websocket_rules.hpp"

#include <sheaf/net/detail/host_and_port.hpp>
#include <sheaf/net/detail/websocket_transport.hpp>
#include <sheaf/os/os.hpp>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/v6_only.hpp>

#include <algorithm>
#include <cassert>
#include <map>
#include <sstream>

namespace sheaf::detail {
namespace {

namespace asio = boost::asio;

constexpr NetTime closing_timeout{10};
constexpr NetTime timeout_check_interval{0.05};
/// Connections beyond the limits, so that clients can be refused with a reason.
constexpr std::size_t spare_connections = 32;
constexpr std::size_t spare_connections_per_address = 8;

std::string text_of(const Tcp::endpoint& endpoint) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << endpoint;
    return text.str();
}

/// A socket for both families sees IPv4 clients under mapped addresses.
asio::ip::address unmapped(const asio::ip::address& address) {
    if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address;
    return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
}

/// What counts as one address for the limit. Anybody on IPv6 has a whole /64.
asio::ip::address network_of(const asio::ip::address& address) {
    if (address.is_v4()) return address;
    asio::ip::address_v6::bytes_type bytes = address.to_v6().to_bytes();
    std::fill(bytes.begin() + bytes.size() / 2, bytes.end(), 0);
    return asio::ip::address_v6(bytes);
}

class WebSocketTransport final : public Transport {
public:
    /// A server. Throws `boost::system::system_error`.
    WebSocketTransport(const Tcp::endpoint& local, std::size_t max_peers, std::size_t max_per_address)
        : max_peers_(max_peers), max_per_address_(max_per_address) {
        acceptor_.open(local.protocol());
        acceptor_.set_option(Tcp::acceptor::reuse_address(os::listeners_reuse_address()));
        if (local.address().is_v6()) acceptor_.set_option(asio::ip::v6_only(false));
        acceptor_.bind(local);
        acceptor_.listen();
        accept_next();
    }
    /// A client.
    WebSocketTransport(const std::vector<Tcp::endpoint>& endpoints, const WebSocketUrl& url) {
        add_peer(Tcp::socket(io_), url.authority).connection->connect(endpoints, url);
    }

    [[nodiscard]] Tcp::endpoint local_endpoint() const { return acceptor_.local_endpoint(); }

    std::optional<TransportEvent> poll(NetTime now) override {
        // Peers take turns with one another and with the sockets, so that a flood from one starves no other.
        constexpr std::size_t steps_for_each_handler = 8;
        while (work_ < max_events_per_drain && handlers_ < most_handlers()) {
            if (news_.empty() || ++work_ % steps_for_each_handler == 0) {
                const std::size_t ran = io_.poll_one();
                handlers_ += ran;
                if (ran == 0 && news_.empty() && !expire(now)) break;
                continue;
            }
            const PeerId id = news_.front();
            news_.pop_front();
            if (std::optional<TransportEvent> event = next_event(id)) {
                news_.push_back(id);
                return event;
            }
        }
        // A flood must not keep the time-outs from running.
        expire(now);
        work_ = handlers_ = 0;
        return std::nullopt;
    }

    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) override {
        check_send_size("message", bytes.size(), max_message_bytes());
        WebSocketConnection* connection = find_open(peer);
        if (connection == nullptr || connection->end()) return;
        if (connection->queued_bytes() >= max_queued_bytes) return connection->abort(unread_reason);
        connection->send({TransportEvent::Kind::message, bytes});
    }
    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) override {
        check_send_size("packet", bytes.size(), largest_packet_limit);
        WebSocketConnection* connection = find_open(peer);
        if (connection != nullptr && connection->queued_bytes() < max_queued_packet_bytes)
            connection->send({TransportEvent::Kind::packet, bytes});
    }
    void flush(NetTime /*now*/) override {
        for (const auto& [id, peer] : peers_) peer.connection->flush();
        // A write that has gone out starts the next one from its handler.
        for (std::size_t handlers = 0; handlers < most_handlers() && io_.poll_one() > 0; ++handlers) {
        }
    }
    [[nodiscard]] std::size_t send_room(PeerId peer) const override {
        const WebSocketConnection* connection = find_open(peer);
        return connection != nullptr && connection->queued_bytes() > 0 ? 0 : max_batch_bytes;
    }

    void disconnect(PeerId peer) override {
        const auto found = peers_.find(peer);
        if (found != peers_.end() && found->second.stage != Stage::closing) close(found->second, {});
    }
    [[nodiscard]] bool idle() const override {
        return std::ranges::none_of(peers_, [](const auto& each) { return each.second.stage == Stage::closing; });
    }
    void wait(NetTime at_most) override {
        const NetTime time = std::min(at_most, timeout_check_interval);
        if (news_.empty() && time > NetTime(0)) io_.run_one_for(std::chrono::ceil<std::chrono::microseconds>(time));
    }

    [[nodiscard]] std::size_t max_packet_bytes(PeerId /*peer*/) const override { return largest_packet_limit; }
    [[nodiscard]] std::size_t max_message_bytes() const override {
        return is_server() ? max_message_bytes_to_client : max_message_bytes_to_server;
    }
    [[nodiscard]] std::string address(PeerId peer) const override {
        return find_open(peer) != nullptr ? peers_.at(peer).address : std::string();
    }

private:
    /// The layer above knows of a peer only while it is `open`, which alone has no time limit.
    enum class Stage : std::uint8_t { opening, open, closing };

    struct Peer {
        std::shared_ptr<WebSocketConnection> connection;
        std::string address;
        asio::ip::address network{};
        Stage stage = Stage::opening;
        std::optional<NetTime> since{};  ///< When `expire` first saw this stage.
    };

    [[nodiscard]] bool is_server() const { return acceptor_.is_open(); }

    /// For one drain or one flush. Each may make a system call.
    [[nodiscard]] std::size_t most_handlers() const { return 1024 + 8 * peers_.size(); }

    [[nodiscard]] WebSocketConnection* find_open(PeerId id) const {
        const auto found = peers_.find(id);
        return found != peers_.end() && found->second.stage == Stage::open ? found->second.connection.get() : nullptr;
    }

    /// Counts the peers on that network, or on any if it is null.
    [[nodiscard]] std::size_t count(const asio::ip::address* network, bool only_open) const {
        return static_cast<std::size_t>(std::ranges::count_if(peers_, [&](const auto& each) {
            return (network == nullptr || each.second.network == *network) &&
                   (!only_open || each.second.stage == Stage::open);
        }));
    }

    Peer& add_peer(Tcp::socket socket, std::string address) {
        const PeerId id = ++last_id_;
        WebSocketConnection::Settings settings{
            .max_incoming_message = is_server() ? max_message_bytes_to_server : max_message_bytes_to_client,
            .on_news = [this, id] { news_.push_back(id); }};
        return peers_[id] = {std::make_shared<WebSocketConnection>(std::move(socket), std::move(settings)),
                             std::move(address)};
    }

    void accept_next() {
        is_accepting_ = true;
        acceptor_.async_accept(remote_, [this](boost::system::error_code error, Tcp::socket socket) {
            // Without a free descriptor the next accept would fail at once too, so `expire` starts it a little later.
            is_accepting_ = false;
            if (error) return;
            const Tcp::endpoint remote(unmapped(remote_.address()), remote_.port());
            const asio::ip::address network = network_of(remote.address());
            if (count(&network, false) < max_per_address_ + spare_connections_per_address) {
                if (peers_.size() >= max_peers_ + spare_connections) drop_oldest_that_is_not_open();
                Peer& peer = add_peer(std::move(socket), text_of(remote));
                peer.network = network;
                peer.connection->accept();
            }
            accept_next();
        });
    }

    /// So that connections which say nothing cannot keep a client out.
    void drop_oldest_that_is_not_open() {
        const auto oldest =
            std::ranges::find_if(peers_, [](const auto& each) { return each.second.stage != Stage::open; });
        assert(oldest != peers_.end());
        oldest->second.connection->abort({});
        peers_.erase(oldest);
    }

    /// Null if it may stay.
    [[nodiscard]] const char* refusal_for(const Peer& peer) const {
        if (!is_server()) return nullptr;
        if (count(nullptr, true) >= max_peers_) return server_full_reason;
        return count(&peer.network, true) >= max_per_address_ ? address_full_reason : nullptr;
    }

    std::optional<TransportEvent> next_event(PeerId id) {
        const auto found = peers_.find(id);
        if (found == peers_.end()) return std::nullopt;
        Peer& peer = found->second;
        if (peer.stage == Stage::opening && peer.connection->has_opened()) {
            if (const char* refusal = refusal_for(peer)) {
                close(peer, refusal);
            } else {
                peer.stage = Stage::open;
                return TransportEvent{.kind = TransportEvent::Kind::connected, .peer = id};
            }
        }
        if (peer.stage == Stage::open) {
            if (const std::optional<BatchItem> item = peer.connection->take())
                return TransportEvent{.kind = item->kind, .peer = id, .bytes = item->bytes};
        }
        const std::optional<WebSocketConnection::End> end = peer.connection->end();
        if (!end) return std::nullopt;

        const Peer ended = std::move(peers_.extract(found).mapped());
        if (ended.stage == Stage::closing || (ended.stage == Stage::opening && is_server())) return std::nullopt;
        if (end->reason.empty()) return disconnection(id, "no server answered at " + ended.address, true);
        return disconnection(id, end->reason, false);
    }

    static void close(Peer& peer, std::string reason) {
        peer.stage = Stage::closing;
        peer.since.reset();
        peer.connection->close(std::move(reason));
    }

    /// Ends the connections that have taken too long to open or to close. Returns whether that is news.
    bool expire(NetTime now) {
        if (now < next_timeout_check_) return false;
        next_timeout_check_ = now + timeout_check_interval;
        if (is_server() && !is_accepting_) accept_next();
        for (auto& [id, peer] : peers_) {
            if (peer.stage == Stage::open) continue;
            const NetTime since = peer.since.value_or(now);
            peer.since = since;
            if (now - since >= (peer.stage == Stage::opening ? opening_timeout : closing_timeout))
                peer.connection->abort({});
        }
        return !news_.empty();
    }

    // It is destroyed last, and with it the handlers that keep connections alive.
    asio::io_context io_{1};
    asio::executor_work_guard<asio::io_context::executor_type> never_out_of_work_{io_.get_executor()};
    Tcp::acceptor acceptor_{io_};
    Tcp::endpoint remote_;  ///< Of the connection that is being accepted.
    std::size_t max_peers_ = 1;
    std::size_t max_per_address_ = 1;
    std::map<PeerId, Peer> peers_;
    std::deque<PeerId> news_;  ///< The peers that may have an event.
    PeerId last_id_ = 0;
    // Since `poll` last returned nothing: the looks at a peer, and the handlers that have run.
    std::size_t work_ = 0;
    std::size_t handlers_ = 0;
    NetTime next_timeout_check_ = NetTime::min();
    bool is_accepting_ = false;
};

}  // namespace

WebSocketListener listen_websocket(const std::string& address, std::size_t max_peers,
                                   std::optional<std::size_t> max_per_address) {
    const std::string failure = "cannot listen for WebSocket on " + quoted_address(address) + ": ";
    const HostAndPort parts = parse_host_and_port(address).value_or(HostAndPort{});
    boost::system::error_code is_no_ip;
    const asio::ip::address ip = asio::ip::make_address(parts.host == "localhost" ? "127.0.0.1" : parts.host, is_no_ip);
    if (is_no_ip || !parts.port)
        throw std::invalid_argument(failure + "it is not an address and a port, such as 127.0.0.1:7778 or [::1]:7778");
    try {
        auto transport = std::make_unique<WebSocketTransport>(
            Tcp::endpoint(ip, *parts.port), max_peers,
            max_per_address.value_or(ip.is_loopback() ? max_peers : usual_max_per_address));
        std::string url = "ws://" + text_of(transport->local_endpoint());
        return {std::move(transport), std::move(url), ip.is_loopback()};
    } catch (const boost::system::system_error& error) {
        throw std::runtime_error(failure + explain_socket_error(error.code()));
    }
}

TransportFactory websocket_connector(const std::string& url) {
    const WebSocketUrl parts = parse_websocket_url(url);
    asio::io_context io;
    boost::system::error_code error;
    const auto found =
        Tcp::resolver(io).resolve(parts.host, std::to_string(parts.port), Tcp::resolver::numeric_service, error);
    if (error) throw std::runtime_error("cannot connect to " + quoted_address(parts.host) + ": unknown host");
    return [parts, endpoints = std::vector<Tcp::endpoint>(found.begin(), found.end())] {
        return std::make_unique<WebSocketTransport>(endpoints, parts);
    };
}

}  // namespace sheaf::detail
