#include "client_session.hpp"

#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <fmt/format.h>

#include <cassert>

namespace sheaf::detail {

ClientSession::ClientSession(const SessionContext& context, PeerId peer)
    : context_(context),
      peer_(peer),
      address_(context.loop.transport().address(peer)),
      deadline_(context.loop.now() + context.options.hello_timeout) {}

Connection& ClientSession::connection() const {
    assert(is_logged_in());
    return *connection_;
}

NetTime ClientSession::away_since() const {
    assert(state_ == State::away);
    return away_since_;
}

Result<void> ClientSession::welcome(const Hello& hello, std::string identity) {
    assert(state_ == State::awaiting_hello);
    state_ = State::loading;
    name_ = hello.player_name;
    login_options_ = hello.login;
    identity_ = std::move(identity);
    connection_id_ = GameAccess::reserve_connection_id(context_.game);
    context_.loop.send(
        peer_, Welcome{connection_id_, context_.options.tick_rate, time_origin(context_.game.engine()).count()});
    return send_sync(context_.syncs.stamp().world);
}

Result<void> ClientSession::request_login() const {
    LoginRequest request{.player_name = name_, .address = address_, .identity = identity_, .options = login_options_};
    GameAccess::request_login(context_.game, request);
    if (request.refusal) return Error{*request.refusal};
    return {};
}

Connection& ClientSession::log_in() {
    assert(state_ == State::loading && !outstanding_sync_);
    Connection& connection = GameAccess::create_remote_connection(context_.game, name_, connection_id_);
    GameAccess::set_identity(connection, identity_);
    GameAccess::set_login_options(connection, login_options_);
    context_.authority.add_connection(connection, context_.loop.transport().max_packet_bytes(peer_));
    connection_ = &connection;
    state_ = State::playing;
    context_.authority.accept_calls_from(connection, first_packet_);
    context_.authority.enter_world(connection, loaded_.world);
    context_.listener->issue_ticket(peer_);
    context_.loop.send(peer_, Joined{});
    context_.game.log().info(fmt::format("{} joined from {} as connection {}{}{}", name_, address_, connection_id_,
                                         identity_.empty() ? "" : " with a token for ", identity_));
    return connection;
}

Result<void> ClientSession::log_in_secondary(const PlayerLogin& login, const std::string& identity) {
    LoginRequest request{
        .player_name = login.player_name, .address = address_, .identity = identity, .options = login.login};
    GameAccess::request_login(context_.game, request);
    if (request.refusal) return Error{*request.refusal};

    Connection& player = GameAccess::create_secondary_connection(connection(), login.player_name, login.number);
    GameAccess::set_identity(player, identity);
    GameAccess::set_login_options(player, login.login);
    context_.authority.report_secondary(player, true);
    context_.loop.send(peer_, PlayerJoined{login.number, player.id()});
    context_.game.log().info(fmt::format("{} joined beside {} as connection {}{}{}", login.player_name, name_,
                                         player.id(), identity.empty() ? "" : " with a token for ", identity));
    GameAccess::announce_login(context_.game, player);
    return {};
}

void ClientSession::log_out_secondary(Connection& player, const Goodbye& goodbye) {
    const bool is_kicked = goodbye.kind == GoodbyeKind::kicked;
    context_.game.log().info(
        printable(player.player_name() + (is_kicked ? " was kicked: " + goodbye.reason : " left")));
    context_.loop.send(peer_, PlayerLeft{ConnectionAccess::login_number(player), goodbye});
    context_.authority.report_secondary(player, false);
    GameAccess::log_out(context_.game, player);
}

void ClientSession::set_away(const PresenceChange& change) {
    assert(state_ == (change.is_away ? State::playing : State::away));
    state_ = change.is_away ? State::away : State::playing;
    if (change.is_away) {
        away_since_ = context_.loop.now();
        context_.game.log().warn(fmt::format("{} is away: {}", name_, change.reason));
    } else {
        address_ = context_.loop.transport().address(peer_);
        context_.game.log().info(fmt::format("{} is back from {}", name_, address_));
    }
    GameAccess::set_away(context_.game, *connection_, change.is_away);
}

void ClientSession::receive_packet(std::span<const std::uint8_t> packet, NetTime now) {
    if (!is_logged_in() || connection_->kick_reason()) return;
    context_.authority.receive(*connection_, packet, now);
    for (RefusedRequest& refused : context_.authority.take_refused_requests(*connection_))
        refused_requests_.push_back(std::move(refused));
}

void ClientSession::send_refused_requests() {
    const std::size_t max_bytes = context_.loop.transport().max_message_bytes();
    for (RefusedRequests& batch : batch_refused_requests(std::exchange(refused_requests_, {}), max_bytes))
        context_.loop.send(peer_, std::move(batch));
}

Result<void> ClientSession::send_sync(std::uint32_t world) {
    assert(has_player_slot() && !outstanding_sync_);
    Transport& transport = context_.loop.transport();
    Sync sync = context_.syncs.make_sync(++sync_number_, loaded_, world);
    if (is_logged_in()) {
        sync.added_levels = context_.authority.begin_level_changes(*connection_, world);
        sync.restart = context_.authority.restart_point(*connection_);
    }
    const std::vector<std::uint8_t> bytes = encode_message(sync);
    if (bytes.size() > transport.max_message_bytes()) {
        return Error{fmt::format("the server's classes{} take {} bytes to describe, and the limit is {}",
                                 sync.added_levels.loaded.empty() ? "" : " and added levels", bytes.size(),
                                 transport.max_message_bytes())};
    }
    transport.send_message(peer_, bytes);
    outstanding_sync_ = context_.syncs.stamp();
    outstanding_sync_->world = world;
    context_.listener->allow_silence(peer_, context_.options.load_timeout);
    deadline_ = context_.loop.now() + context_.options.load_timeout;
    return {};
}

bool ClientSession::complete_sync(const SyncReply& reply) {
    assert(outstanding_sync_);
    const std::uint32_t previous_world = loaded_.world;
    loaded_ = *std::exchange(outstanding_sync_, std::nullopt);
    deadline_.reset();
    context_.listener->allow_silence(peer_, NetTime(0));
    first_packet_ = reply.first_packet;
    const bool is_new_world = loaded_.world != previous_world;
    if (is_new_world) has_sent_first_view_ = false;
    // The authority has forgotten the worlds from before a reload.
    if (is_logged_in() && has_current_epoch()) {
        if (is_new_world) context_.authority.enter_world(*connection_, loaded_.world);
        context_.authority.finish_level_changes(*connection_);
    }
    return is_new_world && loaded_.world == context_.syncs.stamp().world;
}

void ClientSession::on_restarted() {
    if (!is_logged_in()) return;
    send_refused_requests();
    is_paused_ = false;
    send_room_ = Transport::unlimited_room;
    holds_calls_ = true;
}

std::optional<std::uint32_t> ClientSession::world_to_sync() const {
    if (has_loaded_all()) return std::nullopt;
    if (!is_logged_in() || is_in_current_world()) return context_.syncs.stamp().world;
    if (const std::optional<std::uint32_t> next = context_.authority.world_to_load(*connection_)) return next;
    // To leave its world the client must ack its channels' closes, but it is sent none while it lacks classes or their
    // level. A sync that names its old world breaks that deadlock.
    if (!has_current_classes() || has_level_changes()) return loaded_.world;
    return std::nullopt;
}

void ClientSession::update_flow() {
    if (!is_logged_in()) return;
    const bool must_pause = !has_current_classes();
    if (std::exchange(is_paused_, must_pause) != must_pause) context_.authority.set_paused(*connection_, must_pause);
    const std::size_t room = context_.loop.transport().send_room(peer_);
    if (std::exchange(send_room_, room) != room) context_.authority.set_send_room(*connection_, room);
}

Result<void> ClientSession::send_control_messages() {
    if (!refused_requests_.empty()) send_refused_requests();
    if (holds_calls_ && is_in_current_world()) {
        holds_calls_ = false;
        context_.authority.accept_calls_from(*connection_, first_packet_);
    }
    if (is_in_current_world() && !has_sent_first_view_ && !outstanding_sync_ && !has_level_changes() &&
        context_.authority.has_first_view(*connection_)) {
        has_sent_first_view_ = true;
        context_.loop.send(peer_, FirstView{});
    }

    if (!has_player_slot() || outstanding_sync_ || has_loaded_all()) return {};
    if (const std::optional<std::uint32_t> world = world_to_sync()) return send_sync(*world);
    // The client has yet to leave its old world, which is timed like a load.
    if (!deadline_) deadline_ = context_.loop.now() + context_.options.load_timeout;
    return {};
}

bool ClientSession::has_unacked_calls() const {
    return context_.authority.has_unacked_calls(connection());
}

void ClientSession::send_last_calls() {
    assert(is_logged_in());
    const auto sink = [&](Connection& /*connection*/, std::span<const std::uint8_t> packet) {
        context_.loop.send_last_packet(peer_, packet);
    };
    for (std::size_t sent = 0; sent < limits::goodbye_bytes;) {
        // No reply is needed: messages are ordered, so the client loads what a sync names before it reads on.
        if (outstanding_sync_) {
            assumed_sync_number_ = sync_number_;
            complete_sync({sync_number_, first_packet_});
        }
        if (has_current_classes()) {
            sent += context_.authority.send_last_calls(*connection_, context_.loop.now(), limits::goodbye_bytes - sent,
                                                       sink);
        }
        if (!has_unacked_calls()) return;
        const std::optional<std::uint32_t> world = world_to_sync();
        if (!world || !send_sync(*world)) break;
    }
    context_.game.log().warn(
        printable(name_ + " misses reliable calls, since a goodbye or a reload takes at most limits::goodbye_bytes"));
}

void ClientSession::restart_load_timeout() {
    if (deadline_) deadline_ = context_.loop.now() + context_.options.load_timeout;
}

Result<void> ClientSession::check_timeout() const {
    if (!deadline_ || !context_.loop.is_overdue(*deadline_)) return {};
    if (state_ == State::awaiting_hello)
        return Error{fmt::format("the client said no hello within {} s", context_.options.hello_timeout.count())};
    const char* task = "leave the last level";
    if (outstanding_sync_) task = outstanding_sync_->world == loaded_.world ? "load the features" : "load the level";
    if (outstanding_sync_ == loaded_) task = "load the added levels";
    return Error{fmt::format("the client did not {} within {} s", task, context_.options.load_timeout.count())};
}

bool ClientSession::is_settled() const {
    return state_ == State::playing && has_loaded_all() && has_sent_first_view_ &&
           !context_.authority.fault(*connection_) && context_.authority.is_settled(*connection_);
}

}  // namespace sheaf::detail
