#include <sheaf/net/detail/id_map.hpp>
#include <sheaf/net/detail/transport.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

/// No call can sleep on several transports, so the others are looked at this often.
constexpr NetTime longest_shared_wait{0.002};

class CombinedListeners final : public Transport {
public:
    explicit CombinedListeners(std::vector<std::unique_ptr<Transport>> transports) {
        assert(!transports.empty());
        for (std::unique_ptr<Transport>& each : transports) listeners_.push_back({std::move(each)});
    }

    std::optional<TransportEvent> poll(NetTime now) override {
        for (; polled_ < listeners_.size(); ++polled_, drained_ = 0) {
            Listener& listener = listeners_[polled_];
            // A game's transport may not end a flood by itself.
            while (drained_++ <= max_events_per_drain) {
                std::optional<TransportEvent> event = listener.transport->poll(now);
                if (!event) break;
                if (translate(listener, *event)) return event;
            }
        }
        polled_ = 0;
        return std::nullopt;
    }

    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) override {
        if (const Route* route = routes_.find(peer)) route->transport().send_message(route->peer, bytes);
    }
    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) override {
        if (const Route* route = routes_.find(peer)) route->transport().send_packet(route->peer, bytes);
    }
    void flush(NetTime now) override {
        for (const Listener& each : listeners_) each.transport->flush(now);
    }
    [[nodiscard]] std::size_t send_room(PeerId peer) const override {
        const Route* route = routes_.find(peer);
        return route != nullptr ? route->transport().send_room(route->peer) : unlimited_room;
    }

    void disconnect(PeerId peer) override {
        const Route* route = routes_.find(peer);
        if (route == nullptr) return;
        route->transport().disconnect(route->peer);
        forget(peer);
    }
    [[nodiscard]] bool idle() const override {
        return std::ranges::all_of(listeners_, [](const Listener& each) { return each.transport->idle(); });
    }
    void wait(NetTime at_most) override {
        listeners_.front().transport->wait(listeners_.size() > 1 ? std::min(at_most, longest_shared_wait) : at_most);
    }

    [[nodiscard]] std::size_t max_packet_bytes(PeerId peer) const override {
        const Route* route = routes_.find(peer);
        return route != nullptr ? route->transport().max_packet_bytes(route->peer) : largest_packet_limit;
    }
    [[nodiscard]] std::size_t max_message_bytes() const override {
        std::size_t least = max_message_bytes_to_client;
        for (const Listener& each : listeners_) least = std::min(least, each.transport->max_message_bytes());
        return least;
    }
    [[nodiscard]] std::string address(PeerId peer) const override {
        const Route* route = routes_.find(peer);
        return route != nullptr ? route->transport().address(route->peer) : std::string();
    }

    void sheaf_prefetch_peers() const override {
        for (const Listener& each : listeners_) each.transport->sheaf_prefetch_peers();
    }
    void sheaf_seal_and_send_packet(PeerId peer, std::span<const std::uint8_t> plain, const PacketSeal& seal) override {
        if (const Route* route = routes_.find(peer))
            route->transport().sheaf_seal_and_send_packet(route->peer, plain, seal);
    }
    void sheaf_set_message_check(const MessageCheck& check) override {
        for (Listener& listener : listeners_) {
            listener.transport->sheaf_set_message_check([&listener, check](PeerId own,
                                                                           std::span<const std::uint8_t> bytes,
                                                                           std::size_t queued, bool is_out_of_order) {
                const PeerId* peer = listener.peers.find(own);
                return peer != nullptr ? check(*peer, bytes, queued, is_out_of_order) : !is_out_of_order;
            });
        }
    }

private:
    struct Listener {
        std::unique_ptr<Transport> transport;
        IdMap<PeerId> peers{};  ///< From its own ids to the combined ones.
    };
    struct Route {
        Listener* listener = nullptr;
        PeerId peer = 0;  ///< The listener's own id.

        [[nodiscard]] Transport& transport() const { return *listener->transport; }
    };

    /// Gives the event its combined id. Returns false for one about a peer that is not connected.
    bool translate(Listener& listener, TransportEvent& event) {
        const PeerId* peer = listener.peers.find(event.peer);
        if (event.kind == TransportEvent::Kind::connected) {
            if (peer != nullptr) throw std::logic_error("Transport::poll connected a peer that is connected already");
            listener.peers.insert(event.peer, ++last_id_);
            routes_.insert(last_id_, {&listener, std::exchange(event.peer, last_id_)});
            return true;
        }
        if (peer == nullptr) return false;
        event.peer = *peer;
        if (event.kind == TransportEvent::Kind::disconnected) forget(event.peer);
        return true;
    }

    void forget(PeerId peer) {
        const Route route = routes_.at(peer);
        route.listener->peers.erase(route.peer);
        routes_.erase(peer);
    }

    std::vector<Listener> listeners_;
    IdMap<Route> routes_;
    PeerId last_id_ = 0;
    std::size_t polled_ = 0;   ///< The listeners before this one have been drained.
    std::size_t drained_ = 0;  ///< How many events that one has given.
};

}  // namespace

std::unique_ptr<Transport> combine_listeners(std::vector<std::unique_ptr<Transport>> listeners) {
    return std::make_unique<CombinedListeners>(std::move(listeners));
}

}  // namespace sheaf::detail
