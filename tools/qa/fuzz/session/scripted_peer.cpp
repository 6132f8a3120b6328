#include "session/scripted_peer.hpp"

#include "pieces.hpp"
#include "resume/resume_message.hpp"

#include <sheaf/host/control_message.hpp>

#include <algorithm>
#include <utility>

namespace sheaf::fuzz {
namespace {

constexpr detail::PeerId receiver_peer = 1;
constexpr std::size_t events_after_edits = 4;

}  // namespace

Setting::Setting(std::string_view input) : flags(take_byte(input)), session(take_byte(input)) {}

void add_session_seeds(const Transcript& session, std::size_t number, Event::Kind kind, Inputs& seeds) {
    for (std::size_t i = 0; i < session.size(); ++i) {
        const Event& event = session[i];
        if (event.kind != kind) continue;
        const auto add = [&](std::uint8_t setting, std::uint8_t edit, const std::string& bytes) {
            seeds.push_back(join({as_byte(setting) + as_byte(number), as_byte(i) + as_byte(edit) + bytes}));
        };
        const std::uint8_t setting = seeds.size() % 3 == 0 ? Setting::traced : 0;
        add(setting, 0, kind == Event::Kind::packet ? event.payload : event.bytes);
        if (kind == Event::Kind::packet && seeds.size() % 8 == 1) add(Setting::deaf, Edit::raw, event.bytes);
    }
}

ScriptedPeer::ScriptedPeer(std::unique_ptr<detail::Transport> transport, detail::MemoryLane& lane,
                           std::string_view input)
    : transport_(std::move(transport)), lane_(lane), input_(input) {
    lane_.hold();
}

void ScriptedPeer::play(const Transcript& session, Event::Kind kind, detail::FunctionRef<void()> step_receiver) {
    auto next = session.begin();
    const auto play_real = [&](std::size_t count) {
        for (; count > 0 && next != session.end() && !was_refused_; --count, ++next) {
            if (next->kind == Event::Kind::message) send_message(next->bytes);
            if (next->kind == Event::Kind::packet) send_packet(next->payload, 0);
            if (next->kind != Event::Kind::tick) continue;
            step_receiver();
            listen();
        }
    };
    const std::vector<std::string_view> pieces = split(input_);
    for (std::string_view edit : std::span(pieces).subspan(1)) {
        play_real(take_byte(edit));
        const std::uint8_t flags = take_byte(edit);
        const Event::Kind sent = (flags & Edit::packet) != 0 ? Event::Kind::packet : kind;
        if (sent == Event::Kind::packet) send_packet(edit, flags);
        if (sent == Event::Kind::message) send_message(edit);
        if ((flags & Edit::extra) == 0 && next != session.end() && next->kind == sent) ++next;
    }
    play_real(events_after_edits);
    while (!lane_.held().empty()) lane_.deliver(0);
    step_receiver();
    listen();
}

void ScriptedPeer::send_message(std::string_view bytes) const {
    transport_->send_message(receiver_peer, bytes_of(bytes.substr(0, transport_->max_message_bytes())));
}

void ScriptedPeer::send_packet(std::string_view bytes, std::uint8_t flags) {
    bytes = bytes.substr(0, detail::largest_packet_limit);
    detail::BitWriter packet;
    stream_.begin_packet(packet, {});
    if ((flags & Edit::raw) != 0) packet.clear();
    packet.append({bytes_of(bytes).data(), 0, bytes.size() * 8});
    stream_.end_packet(packet.bytes().size(), false);

    // Sent through the lane directly, since a new header may push a full packet past the transport's size limit.
    const std::size_t waiting = lane_.held().size();
    transport_->send_packet(receiver_peer, bytes_of("?"));
    if (lane_.held().size() == waiting) return;
    lane_.replace(waiting, {packet.bytes().begin(), packet.bytes().end()});
    while ((flags & Edit::late) == 0 && !lane_.held().empty()) lane_.deliver(lane_.held().size() - 1);
}

void ScriptedPeer::listen() {
    using Kind = detail::TransportEvent::Kind;
    const bool is_deaf = (Setting(input_).flags & Setting::deaf) != 0;
    while (const std::optional<detail::TransportEvent> event = transport_->poll({})) {
        if (event->kind == Kind::message && !detail::read_resume_message(event->bytes)) {
            const std::optional<detail::ControlMessage> message = detail::decode_message(event->bytes);
            require(message.has_value(), "the receiver answered with a message that cannot be read");
            was_refused_ = was_refused_ || std::holds_alternative<detail::Goodbye>(*message);
        }
        if (event->kind != Kind::packet || is_deaf) continue;
        detail::BitReader in(event->bytes);
        if (const std::optional<detail::PacketNumber> number = stream_.read_header(in, {})) {
            stream_.accept(*number, true);
        }
    }
}

}  // namespace sheaf::fuzz
