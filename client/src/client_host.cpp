#include "client_host.hpp"

#include "credentials.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/host/player_name.hpp>
#include <sheaf/observers/state_dump.hpp>

#include <fmt/format.h>

#include <random>
#include <stdexcept>

namespace sheaf::detail {
namespace {

ClientOptions checked_options(ClientOptions options) {
    if (options.player_name.empty()) options.player_name = fmt::format("player-{:08x}", std::random_device()());
    if (const auto problem = find_name_problem(options.player_name)) throw std::invalid_argument(*problem);
    if (options.bytes_per_second == 0) throw std::invalid_argument("the byte budget must be above zero");
    if (options.calls_per_second == 0) throw std::invalid_argument("the calls per second must be above zero");
    if (!(options.join_timeout > Seconds(0))) throw std::invalid_argument("a time-out must be above zero");
    pin_server_of_token(options);
    return options;
}

}  // namespace

ClientHost::ClientHost(ClientOptions options, HostWiring wiring)
    : options_(checked_options(std::move(options))),
      files_(options_.trace_file, options_.dump_file, options_.trace_filter),
      link_(std::move(wiring.clock)),
      engine_({.net_mode = NetMode::client,
               .modules = options_.modules,
               .content_dirs = options_.content_dirs,
               .seed = options_.seed,
               .log_name = options_.player_name,
               .log_sink = options_.log_sink}),
      first_packet_(wiring.first_packet) {
    if (!wiring.transport) {
        wiring.redial = server_dialer(options_, engine_.log());
        wiring.transport = wiring.redial();
    }
    link_.open(return_when_lost(std::move(wiring.transport), std::move(wiring.redial),
                                [this](const PresenceChange& change) { note_presence(change); }),
               options_.link);
    files_.open_trace(wiring.trace,
                      {.role = NetRole::proxy, .protocol = protocol_version, .client = options_.player_name},
                      engine_.log());
}

ClientHost::~ClientHost() {
    try {
        leave();
    } catch (const std::exception& error) {
        engine_.log().error(fmt::format("while leaving: {}", error.what()));
    }
    link_.finish_closing();
}

void ClientHost::tick(std::optional<Seconds> delta) {
    guard([&] {
        link_.schedule_next_tick(tick_interval_);
        receive();
        if (state_ == ClientState::connecting) check_handshake_time();
        if (disconnection_) return;
        if (is_paused_) {
            Lifecycle::free_pending_destroy(engine_);
        } else {
            if (proxy_) set_round_trip(engine_, proxy_->stats().round_trip);
            engine_.tick(delta.value_or(tick_interval_));
        }
        send();
    });
}

void ClientHost::wait_for_tick() {
    if (!disconnection_) guard([&] { link_.wait_for_tick([&] { receive(); }); });
}

void ClientHost::guard(FunctionRef<void()> action) {
    if (is_busy_) throw std::logic_error("a client cannot tick or wait from inside a tick");
    require_safe_point(engine_, "tick or wait");
    is_busy_ = true;
    try {
        action();
    } catch (const std::exception& error) {
        is_busy_ = false;
        hang_up(DisconnectCause::fault, fmt::format("the client failed: {}", error.what()));
        throw;
    } catch (...) {
        is_busy_ = false;
        hang_up(DisconnectCause::fault, "the client failed: the game threw something that is no std::exception");
        throw;
    }
    is_busy_ = false;
    if (must_leave_) leave();
}

void ClientHost::receive() {
    if (disconnection_) {
        link_.continue_closing();
        return;
    }
    link_.poll([&](const TransportEvent& event) {
        if (disconnection_) return;
        // The server's packets are as many as its byte budget says, and a client keeps nothing for each.
        const auto excess =
            event.kind == TransportEvent::Kind::message ? traffic_.count(event, link_.now()) : std::nullopt;
        if (excess) return hang_up(DisconnectCause::fault, "the server is at fault: " + *excess);
        handle(event);
    });
    link_.flush();
}

void ClientHost::note_presence(const PresenceChange& change) {
    is_reconnecting_ = change.is_away;
    held_goodbye_.reset();
    if (disconnection_ || engine_.game() == nullptr) return;
    if (change.is_away) {
        engine_.log().warn("reconnecting: " + change.reason);
    } else {
        engine_.log().info("reconnected");
    }
    GameAccess::set_reconnecting(*engine_.game(), change.is_away);
}

void ClientHost::send() {
    if (has_world()) {
        proxy_->send(link_.now(),
                     [&](std::span<const std::uint8_t> packet) { link_.transport().send_packet(server_peer, packet); });
        if (proxy_->fault()) return hang_up(DisconnectCause::fault, *proxy_->fault());
    }
    link_.flush();
    // Until the welcome, the trace's header lacks the tick rate.
    if (proxy_) files_.flush_trace();
}

void ClientHost::leave() {
    must_leave_ = true;
    if (!is_busy_) hang_up(DisconnectCause::left, "left the match");
}

void ClientHost::hang_up(DisconnectCause cause, const std::string& reason) {
    if (disconnection_) return;
    if (cause == DisconnectCause::left && has_world()) {
        proxy_->send_last_calls(
            link_.now(), [&](std::span<const std::uint8_t> packet) { link_.send_last_packet(server_peer, packet); });
    }
    if (answer_deadline_) {
        const GoodbyeKind unwilling = cause == DisconnectCause::refused ? GoodbyeKind::refused : GoodbyeKind::fault;
        link_.begin_leaving({cause == DisconnectCause::left ? GoodbyeKind::ended : unwilling, reason});
    } else {
        link_.close();
    }
    end({cause, reason});
}

void ClientHost::end(Disconnection disconnection) {
    disconnection.reason = printable(disconnection.reason);
    engine_.log().write(disconnection.is_failure() ? LogLevel::error : LogLevel::info, disconnection.reason);
    disconnection_ = disconnection;
    state_ = ClientState::disconnected;
    if (proxy_) proxy_->close();

    if (const auto problem = files_.wants_dump() ? files_.write_dump(dump()) : std::nullopt) {
        engine_.log().error(*problem);
        if (!disconnection.is_failure()) disconnection_ = {DisconnectCause::fault, *problem};
    }
    if (proxy_) trace_connection("left", proxy_->server_tick());
    files_.flush_trace();
    state_changed.emit(state_);
}

void ClientHost::trace_connection(std::string_view state, std::uint64_t tick) const {
    if (files_.trace() == nullptr) return;
    files_.trace()->record(
        "connection", tick,
        {{"conn", {std::uint64_t{connection_id_}}}, {"name", {options_.player_name}}, {"state", {std::string(state)}}});
}

std::string ClientHost::dump() {
    if (proxy_) return dump_state(engine_, *proxy_, options_.player_name);
    const Proxy empty(engine_, {.max_packet_bytes = smallest_packet_limit});
    return dump_state(engine_, empty, options_.player_name);
}

}  // namespace sheaf::detail
