#include "resume/resume_note.hpp"

#include "transport/transport_rules.hpp"

#include <algorithm>
#include <cmath>

namespace sheaf::detail {
namespace {

constexpr std::size_t longest_note = 46;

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
    std::array<std::uint8_t, longest_note> bytes{resume_marker, static_cast<std::uint8_t>(note.kind)};
    std::size_t size = 2;
    visit_note(note, [&](auto value) {
        for (std::size_t byte = 0; byte < sizeof value; ++byte) {
            bytes.at(size++) = static_cast<std::uint8_t>(value >> (8 * byte));
        }
    });
    transport.send_message(link, std::span(bytes).first(size));
}

std::optional<ResumeNote> read_note(std::span<const std::uint8_t> bytes) {
    if (bytes.size() < 2 || bytes[0] != resume_marker) return std::nullopt;
    ResumeNote note{.kind = static_cast<ResumeNote::Kind>(bytes[1])};
    if (note.kind > ResumeNote::Kind::smaller_packets) return std::nullopt;
    std::size_t size = 2;
    visit_note(note, [&]<class Number>(Number& value) {
        std::uint64_t whole = 0;
        for (std::size_t byte = 0; byte < sizeof value; ++byte, ++size) {
            if (size < bytes.size()) whole |= std::uint64_t{bytes[size]} << (8 * byte);
        }
        value = static_cast<Number>(whole);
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
