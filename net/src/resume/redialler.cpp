#include "resume/redialler.hpp"

#include "transport/transport_rules.hpp"

#include <utility>

// What the user of the redialler asks of it. What arrives is in redialler_events.cpp.
namespace sheaf::detail {

Redialler::Redialler(std::unique_ptr<Transport> first, Redial redial, PresenceSink on_presence)
    : link_(std::move(first)), redial_(std::move(redial)), on_presence_(std::move(on_presence)) {}

void Redialler::send_message(PeerId peer, std::span<const std::uint8_t> bytes) {
    check_send_size("message", bytes.size(), max_message_bytes());
    if (peer != server_peer || stage_ == Stage::ended) return;
    conversation_.keep(bytes);
    if (stage_ == Stage::linked) link_->send_message(peer, bytes);
}

void Redialler::send_packet(PeerId peer, std::span<const std::uint8_t> bytes) {
    check_send_size("packet", bytes.size(), max_packet_bytes_);
    if (stage_ == Stage::linked) link_->send_packet(peer, bytes);
}

void Redialler::disconnect(PeerId peer) {
    if (peer != server_peer || stage_ == Stage::ended) return;
    if (ticket_ && (stage_ == Stage::linked || stage_ == Stage::claiming)) {
        send_note(*link_, peer, {ResumeNote::Kind::closed});
    }
    end({});
}

TransportEvent Redialler::end(TransportEvent ending) {
    stage_ = Stage::ended;
    link_->disconnect(server_peer);
    return ending;
}

std::unique_ptr<Transport> return_when_lost(std::unique_ptr<Transport> first, Redial redial, PresenceSink on_presence) {
    return std::make_unique<Redialler>(std::move(first), std::move(redial), std::move(on_presence));
}

}  // namespace sheaf::detail
