#include "resume/resume_note.hpp"
#include "round_trip.hpp"

#include <sheaf/net/detail/memory_network.hpp>

#include <algorithm>

namespace codecs {

ResumeNote any_note() {
    using Kind = ResumeNote::Kind;
    ResumeNote note{static_cast<Kind>(below(static_cast<std::uint64_t>(Kind::smaller_packets) + 1))};
    if (!note.is_final()) note.received = any_natural();
    if (note.kind == Kind::ticket || note.kind == Kind::claim) {
        note.ticket = {any_natural(), static_cast<PeerId>(any_natural(32))};
        std::ranges::copy(any_bytes(note.ticket.secret.size()), note.ticket.secret.begin());
    }
    const auto any_time = [] { return NetTime(static_cast<double>(any_natural(26)) / 1000); };
    if (note.kind == Kind::ticket) note.times = {any_time(), any_time()};
    return note;
}

std::vector<std::uint8_t> note_bytes(const ResumeNote& note) {
    MemoryNetwork network;
    const std::unique_ptr<Transport> listener = network.listen();
    const std::unique_ptr<Transport> client = network.connect();
    send_note(*client, server_peer, note);
    expect(listener->poll({}).value().kind == TransportEvent::Kind::connected);
    const std::span<const std::uint8_t> bytes = listener->poll({}).value().bytes;
    return {bytes.begin(), bytes.end()};
}

TEST_CASE("A resume note is read back, and is refused with bytes too few or too many") {
    check_always([] {
        const ResumeNote sent = any_note();
        std::vector<std::uint8_t> bytes = note_bytes(sent);
        const ResumeNote read = read_note(bytes).value();
        expect(read.kind == sent.kind && read.received == sent.received && read.ticket.run == sent.ticket.run);
        expect(read.ticket.peer == sent.ticket.peer && read.ticket.secret == sent.ticket.secret);
        expect(read.times.link_timeout == sent.times.link_timeout);
        expect(read.times.reconnect_timeout == sent.times.reconnect_timeout);

        expect(!read_note(std::span(bytes).first(below(bytes.size()))));
        bytes.push_back(static_cast<std::uint8_t>(below(256)));
        expect(!read_note(bytes));
    });
}

}  // namespace codecs
