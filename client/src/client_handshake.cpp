#include "client_host.hpp"

#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <fmt/format.h>

namespace sheaf::detail {

void ClientHost::handle(const TransportEvent& event) {
    switch (event.kind) {
        case TransportEvent::Kind::connected:
            answer_deadline_ = link_.now() + options_.join_timeout;
            return link_.send(server_peer,
                              Hello{.player_name = options_.player_name, .join_token = options_.join_token});

        case TransportEvent::Kind::message:
            if (is_reconnecting_) return handle_refusal(decode_message(event.bytes));
            if (const auto message = decode_message(event.bytes)) return handle_message(*message);
            return hang_up(DisconnectCause::fault, "the server sent a control message that cannot be read");

        case TransportEvent::Kind::packet: return handle_packet(event.bytes);

        case TransportEvent::Kind::disconnected:
            if (held_goodbye_ && !event.timed_out) return handle_goodbye(*held_goodbye_);
            link_.close();
            const DisconnectCause cause = answer_deadline_ ? DisconnectCause::fault : DisconnectCause::refused;
            return end({event.timed_out ? DisconnectCause::timed_out : cause,
                        (answer_deadline_ ? "lost the server: " : "") + event.reason});
    }
}

void ClientHost::handle_packet(std::span<const std::uint8_t> packet) {
    // One that has overtaken the handshake counts as lost.
    if (!has_world()) return;
    proxy_->receive(packet, link_.now());
    if (proxy_->fault()) hang_up(DisconnectCause::fault, *proxy_->fault());
}

void ClientHost::handle_message(const ControlMessage& message) {
    if (const auto* goodbye = std::get_if<Goodbye>(&message)) return handle_goodbye(*goodbye);
    if (const auto* last = std::get_if<LastPacket>(&message)) return handle_packet(last->packet());
    const auto* welcome = std::get_if<Welcome>(&message);
    if (welcome != nullptr && !proxy_) return start_game(*welcome);
    const auto* sync = std::get_if<Sync>(&message);
    if (sync != nullptr && follower_) return follow(*sync);

    if (std::holds_alternative<Joined>(message) && state_ == ClientState::connecting && has_world()) {
        engine_.log().info(fmt::format("joined as connection {}", connection_id_));
        state_ = ClientState::connected;
        state_changed.emit(state_);
    } else if (std::holds_alternative<FirstView>(message) && state_ == ClientState::connected) {
        GameAccess::complete_first_view(*engine_.game());
    } else {
        hang_up(DisconnectCause::fault, "the server sent a control message out of turn");
    }
}

void ClientHost::handle_refusal(const std::optional<ControlMessage>& message) {
    const Goodbye* goodbye = message ? std::get_if<Goodbye>(&*message) : nullptr;
    if (goodbye == nullptr) return;
    if (goodbye->kind != GoodbyeKind::fault) return handle_goodbye(*goodbye);
    held_goodbye_ = *goodbye;
}

void ClientHost::handle_goodbye(const Goodbye& goodbye) {
    link_.close();
    switch (goodbye.kind) {
        case GoodbyeKind::ended: return end({DisconnectCause::match_ended, goodbye.reason});
        case GoodbyeKind::refused: return end({DisconnectCause::refused, "refused: " + goodbye.reason});
        case GoodbyeKind::kicked: return end({DisconnectCause::kicked, "kicked: " + goodbye.reason});
        case GoodbyeKind::fault: return end({DisconnectCause::fault, "dropped: " + goodbye.reason});
    }
}

void ClientHost::start_game(const Welcome& welcome) {
    if (!is_tick_rate(welcome.tick_rate) || welcome.connection_id == 0) {
        return hang_up(DisconnectCause::fault, "the server sent an impossible tick rate or connection id");
    }
    connection_id_ = welcome.connection_id;
    tick_interval_ = Seconds(1 / welcome.tick_rate);
    set_server_tick_interval(engine_, tick_interval_);
    if (TraceWriter* trace = files_.trace()) trace->header().tick_rate = welcome.tick_rate;
    trace_connection("joined", 0);

    proxy_ = std::make_unique<Proxy>(engine_,
                                     ProxyOptions{.connection_id = connection_id_,
                                                  .max_packet_bytes = link_.transport().max_packet_bytes(server_peer),
                                                  .bytes_per_second = options_.bytes_per_second,
                                                  .calls_per_second = options_.calls_per_second,
                                                  .max_objects = options_.max_objects,
                                                  .first_packet = first_packet_,
                                                  .trace = files_.trace()});
    GameInstance& game = engine_.start_game();
    follower_.emplace(game, *proxy_, options_.levels);
    game.add_local_player(options_.player_name, options_.is_bot);
    game_started.emit(game);
}

void ClientHost::follow(const Sync& sync) {
    if (const Result<void> result = follower_->follow(sync); !result) {
        return hang_up(DisconnectCause::refused, result.error());
    }
    answer_deadline_ = link_.now() + options_.join_timeout;
    link_.send(server_peer, SyncReply{sync.number});
}

void ClientHost::check_handshake_time() {
    if (!answer_deadline_ || !link_.is_overdue(*answer_deadline_)) return;
    hang_up(DisconnectCause::timed_out,
            fmt::format("the server left the handshake unanswered for {} s", options_.join_timeout.count()));
}

}  // namespace sheaf::detail
