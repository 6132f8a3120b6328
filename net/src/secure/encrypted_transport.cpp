#include "secure/encrypted_transport.hpp"

#include <sheaf/net/detail/transport.hpp>

namespace sheaf::detail {

EncryptedTransport::EncryptedTransport(std::unique_ptr<Transport> inner, SecureSettings settings)
    : TransportDecorator(std::move(inner)), settings_(std::move(settings)) {
    if (settings_.counters == nullptr) settings_.counters = &unread_counters_;
    inner_->set_message_check(
        [this](PeerId peer, std::span<const std::uint8_t> bytes, std::size_t waiting, bool is_out_of_order) {
            const auto found = ciphers_.find(peer);
            if (found == ciphers_.end()) return !is_out_of_order;
            if (found->second.is_genuine_message(bytes, waiting)) return true;
            if (!is_out_of_order) count_forgery(peer);
            return false;
        });
}

std::optional<TransportEvent> EncryptedTransport::poll(NetTime now) {
    while (std::optional<TransportEvent> event = inner_->poll(now)) {
        if (const auto found = ciphers_.find(event->peer); found != ciphers_.end()) {
            if (decrypt(*event, found->second)) return event;
        } else if (event->kind != TransportEvent::Kind::packet) {  // A packet that overtook the keys is dropped.
            if (std::optional<TransportEvent> outcome = exchange_keys(*event, now)) return outcome;
        }
    }
    // Time-outs are checked after all events are read, so that a stall on this side does not make the peer late.
    return expire_exchanges(now);
}

bool EncryptedTransport::decrypt(TransportEvent& event, Cipher& cipher) {
    if (event.kind == TransportEvent::Kind::disconnected) {
        ciphers_.erase(event.peer);
        return true;
    }
    const bool is_packet = event.kind == TransportEvent::Kind::packet;
    const Cipher::Opened opened =
        is_packet ? cipher.open_packet(event.bytes, opened_packet_) : cipher.open_message(event.bytes, opened_message_);
    event.bytes = opened.plain;
    if (opened.verdict == Cipher::Verdict::replayed) ++counters().replayed_packets;
    if (opened.verdict != Cipher::Verdict::forged) return opened.verdict == Cipher::Verdict::genuine;

    count_forgery(event.peer);
    if (is_packet) return false;
    // A fragmented message cannot be checked until it is reassembled. By then it has taken the real message's place in
    // the reliable order, so the real one can never arrive and the connection is unusable.
    disconnect(event.peer);
    event = disconnection(event.peer, "a control message was forged or damaged", false);
    return true;
}

void EncryptedTransport::count_forgery(PeerId peer) {
    if (++counters().forged_packets == 1 && settings_.report) {
        settings_.report("dropped a forged or damaged packet from " + address(peer) + "; others go unreported");
    }
}

TransportEvent EncryptedTransport::admit(PeerId peer, const SessionKeys& keys) {
    ciphers_.try_emplace(peer, keys);
    return {.kind = TransportEvent::Kind::connected, .peer = peer};
}

void EncryptedTransport::send_message(PeerId peer, std::span<const std::uint8_t> bytes) {
    check_send_size("message", bytes.size(), max_message_bytes());
    const auto found = ciphers_.find(peer);
    if (found != ciphers_.end()) inner_->send_message(peer, found->second.seal_message(bytes, sealed_message_));
}

void EncryptedTransport::send_packet(PeerId peer, std::span<const std::uint8_t> bytes) {
    // This protects the buffer. The inner transport checks the peer's own limit, which may be lower.
    check_send_size("packet", bytes.size(), sealed_packet_.size() - secure_packet_overhead);
    const auto found = ciphers_.find(peer);
    if (found == ciphers_.end()) return;
    Cipher& cipher = found->second;
    const Cipher::Bytes sealed = cipher.seal_packet(bytes, sealed_packet_);
    if (cipher.owes_milestone()) {
        std::array<std::uint8_t, secure_message_overhead> milestone{};
        inner_->send_message(peer, cipher.seal_milestone(milestone));
    }
    inner_->send_packet(peer, sealed);
}

void EncryptedTransport::disconnect(PeerId peer) {
    ciphers_.erase(peer);
    inner_->disconnect(peer);
}

}  // namespace sheaf::detail
