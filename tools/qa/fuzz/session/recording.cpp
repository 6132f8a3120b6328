#include "session/recording.hpp"

#include "target.hpp"

#include <sheaf/net/detail/packet_stream.hpp>

#include <utility>

namespace sheaf::fuzz {
namespace {

/// On each of the relay's two networks there is one link, whose ends both call the other peer 1.
constexpr detail::PeerId only_peer = 1;

std::string payload_of(std::span<const std::uint8_t> packet) {
    // A stream reads only acks of packets that it has sent.
    constexpr int longest_session = 200;
    detail::PacketStream stream;
    detail::BitWriter bits;
    for (int sent = 0; sent < longest_session; ++sent) {
        stream.begin_packet(bits, {});
        stream.end_packet(1, false);
    }
    detail::BitReader in(packet);
    require(stream.read_header(in, {}).has_value(), "a real packet's header cannot be read");
    bits.clear();
    bits.append(in.read_view(in.remaining()));
    return text_of(bits.bytes());
}

void relay(detail::Transport& from, detail::Transport& to, Transcript& transcript) {
    using Kind = detail::TransportEvent::Kind;
    while (const std::optional<detail::TransportEvent> event = from.poll({})) {
        if (event->kind == Kind::message) {
            transcript.push_back({Event::Kind::message, text_of(event->bytes)});
            to.send_message(only_peer, event->bytes);
        } else if (event->kind == Kind::packet) {
            transcript.push_back({Event::Kind::packet, text_of(event->bytes), payload_of(event->bytes)});
            to.send_packet(only_peer, event->bytes);
        }
    }
    transcript.push_back({Event::Kind::tick});
}

}  // namespace

Recording::Recording(detail::MemoryNetwork& network, std::function<void()> step_server)
    : step_server_(std::move(step_server)),
      client_end_(near_network_.listen()),
      server_end_(network.connect()),
      ada("ada", near_network_, true) {
    while (!ada.client.is_settled()) {
        if (const std::optional<Disconnection>& end = ada.client.disconnection()) require(false, end->reason);
        step();
    }
}

void Recording::step(int count) {
    for (; count > 0; --count) {
        relay(*client_end_, *server_end_, to_server);
        step_server_();
        relay(*server_end_, *client_end_, to_client);
        ada.step();
    }
}

void Recording::step_unheard(int count) {
    near_network_.to_server(0).drop_next(SIZE_MAX);
    step(count);
    near_network_.to_server(0).drop_next(0);
}

}  // namespace sheaf::fuzz
