#include "resume/resume_message.hpp"
#include "round_trip.hpp"

#include <sheaf/testing/detail/memory_network.hpp>

#include <algorithm>

namespace codecs {

ResumeMessage any_resume_message() {
    using Kind = ResumeMessage::Kind;
    ResumeMessage message{static_cast<Kind>(below(static_cast<std::uint64_t>(Kind::smaller_packets) + 1))};
    if (!message.is_final()) message.received = any_natural();
    if (message.kind == Kind::ticket || message.kind == Kind::request) {
        message.ticket = {any_natural(), static_cast<PeerId>(any_natural(32))};
        std::ranges::copy(any_bytes(message.ticket.secret.size()), message.ticket.secret.begin());
    }
    const auto any_time = [] { return NetTime(static_cast<double>(any_natural(26)) / 1000); };
    if (message.kind == Kind::ticket) message.timeouts = {any_time(), any_time()};
    return message;
}

std::vector<std::uint8_t> resume_message_bytes(const ResumeMessage& message) {
    MemoryNetwork network;
    const std::unique_ptr<Transport> listener = network.listen();
    const std::unique_ptr<Transport> client = network.connect();
    send_resume_message(*client, server_peer, message);
    expect(listener->poll({}).value().kind == TransportEvent::Kind::connected);
    const std::span<const std::uint8_t> bytes = listener->poll({}).value().bytes;
    return {bytes.begin(), bytes.end()};
}

TEST_CASE("A resume message is read back, and is refused with bytes too few or too many") {
    check_always([] {
        const ResumeMessage sent = any_resume_message();
        std::vector<std::uint8_t> bytes = resume_message_bytes(sent);
        const ResumeMessage read = read_resume_message(bytes).value();
        expect(read.kind == sent.kind && read.received == sent.received && read.ticket.run == sent.ticket.run);
        expect(read.ticket.peer == sent.ticket.peer && read.ticket.secret == sent.ticket.secret);
        expect(read.timeouts.link_timeout == sent.timeouts.link_timeout);
        expect(read.timeouts.reconnect_timeout == sent.timeouts.reconnect_timeout);

        expect(!read_resume_message(std::span(bytes).first(below(bytes.size()))));
        bytes.push_back(static_cast<std::uint8_t>(below(256)));
        expect(!read_resume_message(bytes));
    });
}

}  // namespace codecs
