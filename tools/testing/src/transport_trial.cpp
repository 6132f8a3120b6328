#include "transport_trial.hpp"

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/detail/transport.hpp>

#include <algorithm>

namespace sheaf::testing {
namespace {

void note_event(TransportTrial::End& end, const TransportEvent& event) {
    using Kind = TransportEvent::Kind;
    require_of_transport(event.peer != 0, "a peer's id is 0");
    require_of_transport(!end.is_client || event.peer == server_peer, "a client has a peer that is not server_peer");
    TransportTrial::Inbox& inbox = end.peers[event.peer];
    if (event.kind == Kind::connected) {
        require_of_transport(!inbox.is_connected, "a peer connected twice");
        inbox = {.is_connected = true};
        return end.arrivals.push_back(event.peer);
    }
    require_of_transport(!inbox.has_ended, "a peer had an event after its end");
    const bool has_failed_to_connect = end.is_client && event.kind == Kind::disconnected;
    require_of_transport(inbox.is_connected || has_failed_to_connect, "a peer had an event before `connected`");
    if (event.kind == Kind::disconnected) {
        require_of_transport(!event.reason.empty(), "a disconnection has no reason");
        inbox.is_connected = false;
        inbox.has_ended = true;
    } else {
        (event.kind == Kind::message ? inbox.messages : inbox.packets)
            .emplace_back(event.bytes.begin(), event.bytes.end());
    }
}

}  // namespace

void require_of_transport(bool condition, const std::string& complaint) {
    if (!condition) throw std::runtime_error(complaint);
}

void TransportTrial::Side::send_message(Bytes bytes) const {
    transport().send_message(peer, bytes);
    std::ranges::fill(bytes, 0);
}

void TransportTrial::Side::send_packet(Bytes bytes) const {
    transport().send_packet(peer, bytes);
    std::ranges::fill(bytes, 0);
}

void TransportTrial::Side::disconnect() const {
    transport().disconnect(peer);
    inbox().is_connected = false;
    inbox().has_ended = true;
}

TransportTrial::TransportTrial(const TransportEnds& ends)
    : ends_(ends), listener_{.transport = detail::open_transport(ends.listen), .is_client = false} {}

TransportTrial::End& TransportTrial::add_client() {
    return clients_.emplace_back(End{detail::open_transport(ends_.connect)});
}

TransportTrial::Connection TransportTrial::connect() {
    const std::size_t earlier = listener_.arrivals.size();
    End& client = add_client();
    run_until("both sides were told of a connection", [&] {
        require_of_transport(!client.peers[server_peer].has_ended, "a client could not connect");
        return listener_.arrivals.size() > earlier && !client.arrivals.empty();
    });
    return {{&listener_, listener_.arrivals.back()}, {&client, server_peer}};
}

void TransportTrial::serve(End& end) const {
    if (!end.transport || !end.is_polled) return;
    const Seconds now = detail::steady_now() + skipped_;
    while (const std::optional<TransportEvent> event = end.transport->poll(now)) note_event(end, *event);
    end.transport->flush(now);
}

void TransportTrial::step() {
    serve(listener_);
    for (End& client : clients_) serve(client);
}

void TransportTrial::run_until(const std::string& awaited, detail::FunctionRef<bool()> is_done) {
    const Seconds deadline = detail::steady_now() + ends_.patience;
    for (step(); !is_done(); step()) {
        require_of_transport(detail::steady_now() < deadline, "it never happened that " + awaited);
        (listener_.transport ? listener_ : clients_.front()).transport->wait(Seconds(0.001));
    }
}

}  // namespace sheaf::testing
