#include "client_host.hpp"

#include "reload_follower.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/local_player_access.hpp>
#include <sheaf/core/detail/module_reload.hpp>
#include <sheaf/core/detail/requests.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/host/local_login.hpp>
#include <sheaf/net/detail/secrets.hpp>
#include <sheaf/net/detail/secure_transport.hpp>
#include <sheaf/net/detail/token_validator.hpp>
#include <sheaf/net/detail/udp_transport.hpp>
#include <sheaf/net/detail/websocket_transport.hpp>
#include <sheaf/observers/state_dump.hpp>
#include <sheaf/replication/detail/tick_rate.hpp>

#include <fmt/format.h>

#include <cassert>
#include <cmath>
#include <random>

namespace sheaf::detail {
namespace {

/// Throws `std::invalid_argument`, naming the bad option. Fills in the default name and the token's server key.
ClientOptions checked_options(ClientOptions options) {
    if (options.player_name.empty()) options.player_name = fmt::format("player-{:08x}", std::random_device()());
    require_valid_logins(options);
    if (options.bytes_per_second == 0) throw std::invalid_argument("the byte budget must be above zero");
    if (options.calls_per_second == 0) throw std::invalid_argument("the calls per second must be above zero");
    if (!(options.join_timeout > Seconds(0))) throw std::invalid_argument("a time-out must be above zero");
    if (options.transport && !options.websocket_url.empty())
        throw std::invalid_argument("a client cannot have both a transport of its own and a WebSocket URL");

    // Pinning the key that the token names keeps any other server from receiving the token.
    options.join_token = std::string(trim_secret(options.join_token));
    if (options.join_token.empty()) return options;
    const std::optional<JoinToken> token = JoinToken::read(options.join_token);
    if (!token) throw std::invalid_argument("the join token cannot be read; is it whole, and from sheaf-token issue?");
    if (options.server_key && *options.server_key != token->grant.server_key)
        throw std::invalid_argument("the join token is for another server than the one whose key is given");
    options.server_key = token->grant.server_key;
    return options;
}

TransportFactory connector_for(const ClientOptions& options) {
    if (options.transport) return options.transport;
    if (!options.websocket_url.empty()) return websocket_connector(options.websocket_url);
    return udp_connector(options.host, options.port);
}

std::string failure_of_client(const std::string& cause) {
    return "the client failed: " + cause;
}

}  // namespace

ClientHost::ClientHost(ClientOptions options, HostWiring wiring)
    : options_(checked_options(std::move(options))),
      files_(options_.trace_file, options_.dump_file, options_.trace_filter),
      loop_(std::move(wiring.clock)),
      engine_({.net_mode = NetMode::client,
               .modules = options_.modules,
               .content_dirs = options_.content_dirs,
               .seed = options_.seed,
               .log_name = options_.player_name,
               .log_sink = options_.log_sink,
               .settings = options_.settings,
               .strict = options_.strict,
               .levels = options_.levels}),
      first_packet_(wiring.first_packet) {
    if (!wiring.transport) {
        wiring.reconnect = secure_connector(
            connector_for(options_), options_.server_key,
            {.version = protocol_version, .report = [this](const std::string& line) { engine_.log().warn(line); }});
        wiring.transport = wiring.reconnect();
    }
    loop_.open(resume_client(std::move(wiring.transport), std::move(wiring.reconnect),
                             [this](const PresenceChange& change) { handle(change); }),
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
    loop_.finish_closing();
}

ClientState ClientHost::state() const {
    if (has_ended()) return ClientState::disconnected;
    return session_ == SessionState::playing ? ClientState::connected : ClientState::connecting;
}

void ClientHost::advance_to(SessionState next) {
    assert(!has_ended() && (next == SessionState::ended || static_cast<int>(next) == static_cast<int>(session_) + 1));
    session_ = next;
}

// The tick

void ClientHost::tick(std::optional<Seconds> delta) {
    run_step([&] {
        loop_.schedule_next_tick(tick_interval_);
        receive();
        if (session_ < SessionState::playing && loop_.is_overdue(join_deadline_)) {
            disconnect(DisconnectCause::timed_out,
                       fmt::format("the server left the handshake unanswered for {} s", options_.join_timeout.count()));
        }
        // `Engine::tick` delivers the answers, but they are owed even when no game time passes.
        if (has_ended() || is_paused_) requests_of(engine_).deliver(engine_);
        if (disconnection_ && secondaries_) secondaries_->refuse_unanswered(disconnection_->reason);
        if (has_ended() || engine_.failure()) return;
        if (is_paused_) {
            if (proxy_) proxy_->run_waiting_events();
            Lifecycle::free_pending_destroy(engine_);
        } else {
            if (proxy_) set_round_trip(engine_, proxy_->stats().round_trip);
            engine_.tick(delta.value_or(tick_interval_));
        }
        send();
    });
}

void ClientHost::wait_for_tick() {
    if (!has_ended()) run_step([&] { loop_.wait_for_tick([&] { receive(); }); });
}

void ClientHost::run_step(FunctionRef<void()> step) {
    if (loop_.is_running_step()) throw std::logic_error("a client cannot tick or wait from inside a tick");
    require_safe_point(engine_, "tick or wait");
    loop_.run_step(step, [&](const std::string& what) { disconnect(DisconnectCause::fault, failure_of_client(what)); });
    if (engine_.failure()) disconnect(DisconnectCause::fault, failure_of_client(*engine_.failure()));
    if (must_leave_) leave();
}

void ClientHost::receive() {
    if (has_ended()) {
        loop_.continue_closing();
        return;
    }
    loop_.poll([&](const TransportEvent& event) {
        if (!has_ended()) handle(event);
    });
    loop_.flush();
}

void ClientHost::send() {
    if (secondaries_) secondaries_->send_changes();
    if (has_world()) {
        proxy_->set_send_room(loop_.transport().send_room(server_peer));
        proxy_->send(loop_.now(),
                     [&](std::span<const std::uint8_t> packet) { loop_.transport().send_packet(server_peer, packet); });
        if (proxy_->fault()) return disconnect(DisconnectCause::fault, *proxy_->fault());
    }
    loop_.flush();
    // The trace's header needs the tick rate, so nothing is written before the welcome.
    if (proxy_) files_.flush_trace();
}

// What the server sends

void ClientHost::handle(const TransportEvent& event) {
    switch (event.kind) {
        case TransportEvent::Kind::connected:
            advance_to(SessionState::awaiting_welcome);
            join_deadline_ = loop_.now() + options_.join_timeout;
            return loop_.send(
                server_peer,
                Hello{.player_name = options_.player_name, .join_token = options_.join_token, .login = options_.login});

        case TransportEvent::Kind::message: return handle_message(event.bytes);
        // Packets are not rate-limited: their number follows the server's byte budget, and none is stored.
        case TransportEvent::Kind::packet: return handle_packet(event.bytes);

        case TransportEvent::Kind::disconnected:
            if (deferred_goodbye_ && !event.timed_out) return handle_goodbye(*deferred_goodbye_);
            loop_.close();
            const bool was_connected = session_ != SessionState::connecting;
            const DisconnectCause cause = was_connected ? DisconnectCause::fault : DisconnectCause::refused;
            return end({event.timed_out ? DisconnectCause::timed_out : cause,
                        (was_connected ? "lost the server: " : "") + event.reason});
    }
}

void ClientHost::handle(const PresenceChange& change) {
    is_reconnecting_ = change.is_away;
    deferred_goodbye_.reset();
    if (has_ended() || engine_.game() == nullptr) return;
    if (change.is_away) {
        engine_.log().warn("reconnecting: " + change.reason);
    } else {
        engine_.log().info("reconnected");
    }
    GameAccess::set_reconnecting(*engine_.game(), change.is_away);
}

void ClientHost::handle_packet(std::span<const std::uint8_t> packet) {
    // A packet that overtakes the first sync is dropped, and the server sees it as lost.
    if (!has_world()) return;
    proxy_->receive(packet, loop_.now());
    if (proxy_->fault()) disconnect(DisconnectCause::fault, *proxy_->fault());
}

void ClientHost::handle_message(std::span<const std::uint8_t> bytes) {
    if (const Result<void> allowed = traffic_.count(TransportEvent::Kind::message, loop_.now()); !allowed)
        return disconnect(DisconnectCause::fault, "the server is at fault: " + allowed.error());
    const std::optional<ControlMessage> message = decode_message(bytes);
    if (const Goodbye* goodbye = message ? std::get_if<Goodbye>(&*message) : nullptr) {
        if (!is_reconnecting_ || goodbye->kind != GoodbyeKind::fault) return handle_goodbye(*goodbye);
        deferred_goodbye_ = *goodbye;
    }
    if (is_reconnecting_) return;
    if (!message) return disconnect(DisconnectCause::fault, "the server sent a control message that cannot be read");

    if (const auto* last = std::get_if<LastPacket>(&*message)) return handle_packet(last->packet());
    const auto* welcome = std::get_if<Welcome>(&*message);
    if (welcome != nullptr && session_ == SessionState::awaiting_welcome) return handle_welcome(*welcome);
    const auto* sync = std::get_if<Sync>(&*message);
    if (sync != nullptr && session_ >= SessionState::loading) return handle_sync(*sync);
    const auto* refused = std::get_if<RefusedRequests>(&*message);
    if (refused != nullptr && session_ == SessionState::playing) return handle_refusals(*refused);
    if (!handle_progress(*message)) disconnect(DisconnectCause::fault, "the server sent a control message out of turn");
}

bool ClientHost::handle_progress(const ControlMessage& message) {
    const bool is_playing = session_ == SessionState::playing;
    if (const auto* joined = std::get_if<PlayerJoined>(&message)) return is_playing && secondaries_->handle(*joined);
    if (const auto* left = std::get_if<PlayerLeft>(&message)) return secondaries_ && secondaries_->handle(*left);

    if (std::holds_alternative<Joined>(message) && session_ == SessionState::loading && has_world()) {
        engine_.log().info(fmt::format("joined as connection {}", connection_id_));
        advance_to(SessionState::playing);
        LocalPlayerAccess::accept(*engine_.game(), 0, connection_id_);
        state_changed.emit(state());
        return true;
    }
    if (!std::holds_alternative<FirstView>(message) || !is_playing) return false;
    GameAccess::complete_first_view(*engine_.game());
    return true;
}

void ClientHost::handle_welcome(const Welcome& welcome) {
    if (!is_tick_rate(welcome.tick_rate) || welcome.connection_id == 0)
        return disconnect(DisconnectCause::fault, "the server sent an impossible tick rate or connection id");
    if (!std::isfinite(welcome.time_origin) || welcome.time_origin < 0)
        return disconnect(DisconnectCause::fault, "the server sent an impossible time origin");
    connection_id_ = welcome.connection_id;
    tick_interval_ = Seconds(1 / welcome.tick_rate);
    set_server_tick_interval(engine_, tick_interval_);
    set_time_origin(engine_, Seconds(welcome.time_origin));
    start_proxy(welcome.tick_rate);

    GameInstance& game = engine_.start_game();
    follower_.emplace(game, *proxy_);
    advance_to(SessionState::loading);
    secondaries_.emplace(game, loop_, *proxy_, options_.server_key);
    LocalPlayerAccess::add_primary(game, options_.player_name, options_.is_bot);
    for (const LocalLogin& each : options_.secondary_players) game.log_in_local_player(each);
    game_started.emit(game);
    // These go ahead of the first sync's reply, so that the server logs all the players in within one tick.
    secondaries_->send_changes();
}

Result<void> ClientHost::follow_reload(const Sync& sync) {
    const Result<std::vector<ModuleDefinition>> modules =
        has_world() ? find_reloaded_modules(engine_, options_, sync, epoch_)
                    : find_modules_rebuilt_since_start(engine_, options_, sync);
    if (!modules) return Error{modules.error()};
    for (const ModuleDefinition& module : *modules) {
        const Result<std::unique_ptr<ModuleReload>> steps = prepare_reload(engine_, module);
        if (!steps) return cannot_follow_reload(module.name, steps.error());
        proxy_->begin_restart(sync.restart);
        if (proxy_->fault()) return Error{*proxy_->fault()};
        follower_->forget_world();
        const Result<void> replaced = (*steps)->tear_down();
        first_packet_of_epoch_ = proxy_->finish_restart();
        (*steps)->rebuild();
        if (!replaced) return cannot_follow_reload(module.name, replaced.error());
        if (!module.name.empty()) engine_.log().info("reloaded the module " + module.name);
    }
    return {};
}

void ClientHost::handle_sync(const Sync& sync) {
    if (sync.epoch < epoch_) return disconnect(DisconnectCause::fault, "the server went back to an earlier epoch");
    if (const Result<void> reloaded = sync.epoch > epoch_ ? follow_reload(sync) : Result<void>(); !reloaded)
        return disconnect(proxy_->fault() ? DisconnectCause::fault : DisconnectCause::refused, reloaded.error());
    epoch_ = sync.epoch;
    if (const Result<void> loaded = follower_->follow(sync); !loaded)
        return disconnect(DisconnectCause::refused, loaded.error());
    join_deadline_ = loop_.now() + options_.join_timeout;
    loop_.send(server_peer, SyncReply{sync.number, first_packet_of_epoch_});
}

void ClientHost::handle_refusals(const RefusedRequests& refused) {
    for (const RefusedRequest& request : refused.requests)
        requests_of(engine_).fail(request.id, refusal_of_request(printable(request.reason)));
}

void ClientHost::handle_goodbye(const Goodbye& goodbye) {
    loop_.close();
    switch (goodbye.kind) {
        case GoodbyeKind::ended: return end({DisconnectCause::match_ended, goodbye.reason});
        case GoodbyeKind::refused: return end({DisconnectCause::refused, "refused: " + goodbye.reason});
        case GoodbyeKind::kicked: return end({DisconnectCause::kicked, "kicked: " + goodbye.reason});
        case GoodbyeKind::fault: return end({DisconnectCause::fault, "dropped: " + goodbye.reason});
    }
}

// The trace

void ClientHost::start_proxy(double tick_rate) {
    if (TraceWriter* trace = files_.trace()) {
        trace->header().tick_rate = tick_rate;
        trace_connection(*trace, 0, connection_id_, options_.player_name, "joined");
        tracer_ = make_proxy_tracer(*trace);
    }
    proxy_ = std::make_unique<Proxy>(engine_,
                                     ProxyOptions{.connection_id = connection_id_,
                                                  .max_packet_bytes = loop_.transport().max_packet_bytes(server_peer),
                                                  .bytes_per_second = options_.bytes_per_second,
                                                  .calls_per_second = options_.calls_per_second,
                                                  .max_objects = options_.max_objects,
                                                  .first_packet = first_packet_,
                                                  .observer = tracer_.get()});
}

// The end of the session

void ClientHost::leave() {
    must_leave_ = true;
    if (!loop_.is_running_step()) disconnect(DisconnectCause::left, "left the match");
}

void ClientHost::disconnect(DisconnectCause cause, const std::string& reason) {
    if (has_ended()) return;
    if (cause == DisconnectCause::left && has_world()) {
        proxy_->send_last_calls(
            loop_.now(), [&](std::span<const std::uint8_t> packet) { loop_.send_last_packet(server_peer, packet); });
    }
    if (session_ == SessionState::connecting) {
        loop_.close();
    } else {
        const GoodbyeKind failure = cause == DisconnectCause::refused ? GoodbyeKind::refused : GoodbyeKind::fault;
        loop_.begin_leaving({cause == DisconnectCause::left ? GoodbyeKind::ended : failure, reason});
    }
    end({cause, reason});
}

void ClientHost::end(Disconnection disconnection) {
    // The game may have failed in the same step that brought the server's goodbye.
    if (engine_.failure() && !disconnection.is_failure())
        disconnection = {DisconnectCause::fault, failure_of_client(*engine_.failure())};
    disconnection.reason = printable(disconnection.reason);
    disconnection_ = disconnection;
    advance_to(SessionState::ended);
    engine_.log().write(disconnection.is_failure() ? LogLevel::error : LogLevel::info, disconnection.reason);
    if (proxy_) proxy_->close();

    if (const Result<void> written = files_.write_dump([&] { return dump(); }); !written) {
        engine_.log().error(written.error());
        if (!disconnection.is_failure()) disconnection_ = {DisconnectCause::fault, written.error()};
    }
    if (tracer_) trace_connection(*files_.trace(), proxy_->server_tick(), connection_id_, options_.player_name, "left");
    files_.flush_trace();
    // The server may or may not have run these.
    requests_of(engine_).fail_all("the connection ended before the answer came: " + disconnection.reason);
    requests_of(engine_).deliver(engine_);
    if (secondaries_) secondaries_->refuse_unanswered(disconnection.reason);
    state_changed.emit(state());
}

std::string ClientHost::dump() {
    if (proxy_) return dump_state(engine_, *proxy_, options_.player_name);
    const Proxy empty(engine_, {.max_packet_bytes = smallest_packet_limit});
    return dump_state(engine_, empty, options_.player_name);
}

}  // namespace sheaf::detail
