#include "resume/resume_note.hpp"

#include "secure/signing.hpp"
#include "transport/transport_rules.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace sheaf::detail {
namespace {

/// Shows `field` each whole number of the note, in the order of the wire. It may change them.
template <class Visitor>
void visit_note(ResumeNote& note, const Visitor& field) {
    if (note.is_final()) return;
    field(note.received);
    if (note.kind != ResumeNote::Kind::ticket && note.kind != ResumeNote::Kind::claim) return;
    field(note.ticket.run);
    field(note.ticket.peer);
    for (std::uint8_t& byte : note.ticket.secret) field(byte);
    if (note.kind != ResumeNote::Kind::ticket) return;
    for (NetTime* time : {&note.times.link_timeout, &note.times.reconnect_timeout}) {
        auto milliseconds = static_cast<std::uint32_t>(std::llround(time->count() * 1000));
        field(milliseconds);
        *time = std::min(NetTime(milliseconds / 1000.0), longest_resume_time);
    }
}

}  // namespace

void send_note(Transport& transport, PeerId link, ResumeNote note) {
    std::vector<std::uint8_t> bytes{resume_marker, static_cast<std::uint8_t>(note.kind)};
    visit_note(note, [&](auto value) { append_number(bytes, value, sizeof value); });
    transport.send_message(link, bytes);
}

std::optional<ResumeNote> read_note(std::span<const std::uint8_t> bytes) {
    if (bytes.size() < 2 || bytes[0] != resume_marker) return std::nullopt;
    ResumeNote note{.kind = static_cast<ResumeNote::Kind>(bytes[1])};
    if (note.kind > ResumeNote::Kind::smaller_packets) return std::nullopt;
    std::size_t size = 2;
    visit_note(note, [&]<class Number>(Number& value) {
        if (size + sizeof value <= bytes.size())
            value = static_cast<Number>(load_number(bytes.subspan(size, sizeof value)));
        size += sizeof value;
    });
    return size == bytes.size() ? std::optional(note) : std::nullopt;
}

TransportEvent ending_of(ResumeNote::Kind kind, PeerId peer) {
    switch (kind) {
        case ResumeNote::Kind::other_run: return disconnection(peer, "it has restarted, and the match is gone", false);
        case ResumeNote::Kind::expired: return disconnection(peer, "it no longer keeps this player's place", true);
        case ResumeNote::Kind::smaller_packets:
            return disconnection(peer, "the new link carries smaller packets than the lost one", false);
        default: return disconnection(peer, closed_by_peer_reason, false);
    }
}

}  // namespace sheaf::detail
