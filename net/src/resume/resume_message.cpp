#include "resume/resume_message.hpp"

#include "secure/signing.hpp"

#include <sheaf/net/detail/transport.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace sheaf::detail {
namespace {

/// Calls `field` with a reference to each integer of the message, in wire order. Serves both reading and writing.
template <class Visitor>
void visit_fields(ResumeMessage& message, const Visitor& field) {
    if (message.is_final()) return;
    field(message.received);
    if (message.kind != ResumeMessage::Kind::ticket && message.kind != ResumeMessage::Kind::request) return;
    field(message.ticket.run);
    field(message.ticket.peer);
    for (std::uint8_t& byte : message.ticket.secret) field(byte);
    if (message.kind != ResumeMessage::Kind::ticket) return;
    for (NetTime* time : {&message.timeouts.link_timeout, &message.timeouts.reconnect_timeout}) {
        auto milliseconds = static_cast<std::uint32_t>(std::llround(time->count() * 1000));
        field(milliseconds);
        *time = std::min(NetTime(milliseconds / 1000.0), max_resume_timeout);
    }
}

}  // namespace

void send_resume_message(Transport& transport, PeerId connection, ResumeMessage message) {
    std::vector<std::uint8_t> bytes{resume_marker, static_cast<std::uint8_t>(message.kind)};
    visit_fields(message, [&](auto value) { append_number(bytes, value, sizeof value); });
    transport.send_message(connection, bytes);
}

std::optional<ResumeMessage> read_resume_message(std::span<const std::uint8_t> bytes) {
    if (bytes.size() < 2 || bytes[0] != resume_marker) return std::nullopt;
    ResumeMessage message{.kind = static_cast<ResumeMessage::Kind>(bytes[1])};
    if (message.kind > ResumeMessage::Kind::smaller_packets) return std::nullopt;
    std::size_t size = 2;
    visit_fields(message, [&]<class Number>(Number& value) {
        if (size + sizeof value <= bytes.size())
            value = static_cast<Number>(load_number(bytes.subspan(size, sizeof value)));
        size += sizeof value;
    });
    return size == bytes.size() ? std::optional(message) : std::nullopt;
}

TransportEvent disconnection_for(ResumeMessage::Kind kind, PeerId peer) {
    switch (kind) {
        case ResumeMessage::Kind::other_run:
            return disconnection(peer, "it has restarted, and the match is gone", false);
        case ResumeMessage::Kind::expired: return disconnection(peer, "it no longer keeps this player's place", true);
        case ResumeMessage::Kind::smaller_packets:
            return disconnection(peer, "the new link carries smaller packets than the lost one", false);
        default: return disconnection(peer, closed_by_peer_reason, false);
    }
}

}  // namespace sheaf::detail
