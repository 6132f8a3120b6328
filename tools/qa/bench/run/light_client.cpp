#include "run/light_client.hpp"

#include <sheaf/net/detail/resumable_transport.hpp>
#include <sheaf/net/detail/secure_transport.hpp>
#include <sheaf/net/detail/udp_transport.hpp>

#include <fmt/format.h>

#include <stdexcept>

namespace sheaf::bench {

LightClient::LightClient(std::string player_name, std::uint16_t port) : player_name_(std::move(player_name)) {
    const detail::TransportFactory connect = detail::secure_connector(
        detail::udp_connector("127.0.0.1", port), std::nullopt, {.version = detail::protocol_version});
    loop_.open(detail::resume_client(connect(), connect, [](const detail::PresenceChange& /*change*/) {}), {});
}

void LightClient::tick() {
    loop_.poll([&](const detail::TransportEvent& event) { handle(event); });
    if (!has_ended_) send_acks();
    loop_.flush();
}

void LightClient::handle(const detail::TransportEvent& event) {
    using enum detail::TransportEvent::Kind;
    switch (event.kind) {
        case connected: return loop_.send(detail::server_peer, detail::Hello{.player_name = player_name_});
        case message: return handle_message(event.bytes);
        case packet: return handle_packet(event.bytes);
        case disconnected: fail(event.reason);
    }
}

void LightClient::handle_message(std::span<const std::uint8_t> bytes) {
    const std::optional<detail::ControlMessage> message = detail::decode_message(bytes);
    if (!message) fail("a control message cannot be read");
    if (const auto* sync = std::get_if<detail::Sync>(&*message)) {
        loop_.send(detail::server_peer, detail::SyncReply{sync->number});
    } else if (std::holds_alternative<detail::FirstView>(*message)) {
        has_first_view_ = true;
    } else if (const auto* goodbye = std::get_if<detail::Goodbye>(&*message)) {
        if (goodbye->kind != detail::GoodbyeKind::ended) fail(goodbye->reason);
        has_ended_ = true;
        loop_.close();
    }
}

void LightClient::handle_packet(std::span<const std::uint8_t> bytes) {
    detail::BitReader in(bytes);
    const std::optional<detail::PacketNumber> number = stream_.read_header(in, loop_.now());
    const bool has_bunches = number && in.read_bool();
    if (in.failed()) fail("a packet is malformed");
    if (number) stream_.accept(*number, has_bunches);
}

void LightClient::send_acks() {
    const detail::NetTime now = loop_.now();
    // No packet of this side wants an ack, so there is never a status.
    stream_.poll(now, statuses_);
    // The bound is the one that a `Client` has.
    for (int packets_left = 8; packets_left > 0 && stream_.owes_ack(); --packets_left) {
        packet_.clear();
        stream_.begin_packet(packet_, now);
        packet_.write_bool(false);  // No calls follow.
        stream_.end_packet(packet_.bytes().size(), false);
        loop_.transport().send_packet(detail::server_peer, packet_.bytes());
    }
}

void LightClient::fail(const std::string& reason) const {
    throw std::runtime_error(fmt::format("client {} was lost: {}", player_name_, reason));
}

}  // namespace sheaf::bench
