#include "session_manager.hpp"

#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/net/detail/prefetch.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>

namespace sheaf::detail {
namespace {

void add_traffic(ServerStats& totals, const ConnectionStats& connection) {
    totals.sent_bytes += connection.sent_bytes;
    totals.received_bytes += connection.received_bytes;
    totals.sent_packets += connection.sent_packets;
    totals.lost_packets += connection.lost_packets;
    totals.refused_calls += connection.refused_calls;
}

}  // namespace

SessionManager::SessionManager(const ServerOptions& options, HostLoop& loop, ResumableListener* listener,
                               GameInstance& game, Authority& authority)
    : syncs_(game, authority), context_{options, loop, listener, game, authority, syncs_} {
    if (options.token_issuers.empty()) return;
    tokens_.emplace(TokenValidator::Settings{.issuers = options.token_issuers,
                                             .server_key = options.key->public_key(),
                                             .server_name = options.server_name,
                                             .started = token_time_now()});
}

void SessionManager::prefetch_clients() const {
    if (context_.listener == nullptr) return;
    for (const auto& session : sessions_.values()) prefetch(*session);
    context_.listener->sheaf_prefetch_peers();
    for (const auto& session : sessions_.values()) {
        if (!session->is_logged_in()) continue;
        prefetch_line(&session->connection());
        prefetch(session->connection().kick_reason());
    }
}

void SessionManager::handle(const TransportEvent& event) {
    using Kind = TransportEvent::Kind;
    if (event.kind == Kind::packet) ++totals_.received_packets;
    if (event.kind == Kind::connected) {
        sessions_.insert(event.peer, std::make_unique<ClientSession>(context_, event.peer));
        return;
    }
    const auto* const found = sessions_.find(event.peer);
    if (found == nullptr) return;
    ClientSession& session = **found;
    const NetTime now = context_.loop.now();

    if (event.was_resume_request) {
        assert(session.state() == State::awaiting_hello);
        sessions_.erase(event.peer);
    } else if (event.kind == Kind::disconnected) {
        ++(event.timed_out ? totals_.departures.timed_out : totals_.departures.left);
        remove(session, "is gone: " + event.reason, event.timed_out);
    } else if (const Result<void> allowed = session.traffic().count(event.kind, now); !allowed) {
        drop(session, {GoodbyeKind::fault, allowed.error()});
    } else if (event.kind == Kind::message) {
        handle_message(session, event.bytes);
    } else {
        session.receive_packet(event.bytes, now);
    }
}

void SessionManager::handle(const PresenceChange& change) {
    const auto* const found = sessions_.find(change.peer);
    if (found == nullptr) return;
    if (!change.is_away) ++totals_.reconnections;
    (*found)->set_away(change);
}

void SessionManager::handle_message(ClientSession& session, std::span<const std::uint8_t> bytes) {
    const std::optional<ControlMessage> message = decode_message(bytes);
    if (!message) return drop(session, {GoodbyeKind::fault, "the client sent a control message that cannot be read"});

    if (const auto* last = std::get_if<LastPacket>(&*message))
        return session.receive_packet(last->packet(), context_.loop.now());
    if (const auto* goodbye = std::get_if<Goodbye>(&*message)) {
        context_.loop.transport().disconnect(session.peer());
        const bool is_orderly = goodbye->kind == GoodbyeKind::ended;
        ++(is_orderly ? totals_.departures.left : totals_.departures.fault);
        return remove(session, is_orderly ? "left" : "left: " + goodbye->reason, !is_orderly);
    }
    const auto* hello = std::get_if<Hello>(&*message);
    if (hello != nullptr && session.state() == State::awaiting_hello) return handle_hello(session, *hello);
    const auto* reply = std::get_if<SyncReply>(&*message);
    if (reply != nullptr && session.expects(*reply)) return handle_sync_reply(session, *reply);
    if (reply != nullptr && reply->number > 0 && session.is_late(*reply)) return;
    const std::uint32_t last_login = session.secondary_requests().last_number;
    const auto* login = std::get_if<PlayerLogin>(&*message);
    if (login != nullptr && session.has_player_slot() && login->number > last_login)
        return handle_player_login(session, *login);
    const auto* left = std::get_if<PlayerLeft>(&*message);
    if (left != nullptr && left->number > 0 && left->number <= last_login)
        return handle_player_left(session, left->number);
    drop(session, {GoodbyeKind::fault, "the client sent a control message out of turn"});
}

void SessionManager::handle_hello(ClientSession& session, const Hello& hello) {
    ServerStats::Refusals& refusals = totals_.refusals;
    if (hello.version != protocol_version) {
        return refuse(session, refusals.version,
                      fmt::format("the server speaks protocol version {} and the client version {}", protocol_version,
                                  hello.version));
    }
    if (finish_) return refuse(session, refusals.match_over, match_over_reason);

    const auto [identity, cause] = admit(session, hello.player_name, hello.join_token, hello.login);
    if (!identity) return refuse(session, refusals.*cause, identity.error());
    if (on_welcome) on_welcome(*identity, hello.player_name);
    if (const Result<void> sent = session.welcome(hello, *identity); !sent)
        drop(session, {GoodbyeKind::fault, sent.error()});
}

SessionManager::Admission SessionManager::admit(const ClientSession& session, const std::string& name,
                                                const std::string& join_token, const KeyValues& login_options) {
    using Refusals = ServerStats::Refusals;
    // The token is checked before the name, so that a client without one cannot learn who is playing.
    const auto [token, refusal] = tokens_ ? tokens_->check(join_token, token_time_now()) : TokenValidator::Verdict{};
    if (tokens_ && !token) return {Error{refusal}, &Refusals::token};
    if (const Result<void> valid = check_player_name(name); !valid) return {Error{valid.error()}, &Refusals::name};
    if (const Result<void> valid = check_key_values(login_options, "login option"); !valid)
        return {Error{valid.error()}, &Refusals::login_options};
    if (token) drop_previous_player(session, name, token->grant.identity);
    if (const Result<void> free = check_name_is_free(name); !free) return {Error{free.error()}, &Refusals::name};
    const auto clients = std::ranges::count_if(sessions_.values(), &ClientSession::has_player_slot);
    if (static_cast<std::size_t>(clients) + secondary_count() >= context_.options.max_clients)
        return {Error{"the server is full"}, &Refusals::full};

    if (token) tokens_->spend(*token);
    return {token ? token->grant.identity : std::string()};
}

std::size_t SessionManager::secondary_count() const {
    std::size_t count = 0;
    for (const auto& session : sessions_.values()) {
        if (session->is_logged_in()) count += session->connection().secondaries().size();
    }
    return count;
}

void SessionManager::drop_previous_player(const ClientSession& newcomer, const std::string& name,
                                          const std::string& identity) {
    Connection* holder = context_.game.find_connection(name);
    if (holder == nullptr || !holder->is_away() || holder->identity() != identity) return;
    ClientSession& session = *sessions_.at(by_connection_.at(holder->primary().id()));
    if (&session == &newcomer) return;
    const Goodbye goodbye{GoodbyeKind::kicked, "the same player has joined anew"};
    holder->is_primary() ? drop(session, goodbye) : session.log_out_secondary(*holder, goodbye);
}

Result<void> SessionManager::check_room_on_link(std::size_t secondaries) const {
    const std::size_t most = context_.options.max_players_per_client;
    if (secondaries + 1 < most) return {};
    return Error{fmt::format("the server takes at most {} player{} from one client", most, most == 1 ? "" : "s")};
}

Result<void> SessionManager::check_name_is_free(const std::string& name) const {
    const Connection* holder = context_.game.find_connection(name);
    if (holder != nullptr && holder->is_away()) {
        const NetTime left = context_.options.reconnect_timeout - (context_.loop.now() - find(*holder)->away_since());
        return Error{fmt::format("the name {} is taken by a player who is away, for up to {} s more", name,
                                 std::max(1.0, std::ceil(left.count())))};
    }
    const auto has_name = [&](auto& each) { return each->has_player_slot() && each->label() == name; };
    if (holder == nullptr && std::ranges::none_of(sessions_.values(), has_name)) return {};
    return Error{fmt::format("the name {} is taken", name)};
}

void SessionManager::handle_sync_reply(ClientSession& session, const SyncReply& reply) {
    // If the server has travelled again meanwhile, the next sync names the new world.
    if (!session.complete_sync(reply)) return;
    if (session.is_logged_in()) {
        // Through a reload the player has stayed in the world.
        if (!session.connection().is_in_world()) GameAccess::enter_world(context_.game, session.connection());
        return;
    }

    if (finish_) return refuse(session, totals_.refusals.match_over, match_over_reason);
    // The game is asked now and not at the hello, so that no other login can come between its answer and this one.
    if (const Result<void> admitted = session.request_login(); !admitted)
        return refuse(session, totals_.refusals.game, admitted.error());
    ++totals_.joins;
    Connection& connection = session.log_in();
    by_connection_.insert(connection.id(), session.peer());
    GameAccess::announce_login(context_.game, connection);
    for (const PlayerLogin& login : std::exchange(session.secondary_requests().waiting, {}))
        decide_secondary_login(session, login);
}

void SessionManager::handle_player_login(ClientSession& session, const PlayerLogin& login) {
    SecondaryRequests& requests = session.secondary_requests();
    requests.last_number = login.number;
    requests.rate.refill(context_.loop.now());
    if (!requests.rate.take()) {
        // This refusal is not logged, so that the client cannot fill the log.
        const Goodbye goodbye{GoodbyeKind::refused, "there were more logins than limits::logins_per_second allows"};
        return context_.loop.send(session.peer(), PlayerLeft{login.number, goodbye});
    }
    if (session.is_logged_in()) return decide_secondary_login(session, login);
    if (const Result<void> room = check_room_on_link(requests.waiting.size()); !room)
        return refuse_secondary(session, login, room.error());
    requests.waiting.push_back(login);
}

void SessionManager::decide_secondary_login(ClientSession& session, const PlayerLogin& login) {
    if (finish_) return refuse_secondary(session, login, match_over_reason);
    if (const Result<void> room = check_room_on_link(session.connection().secondaries().size()); !room)
        return refuse_secondary(session, login, room.error());
    const Result<std::string> identity = admit(session, login.player_name, login.join_token, login.login).identity;
    if (!identity) return refuse_secondary(session, login, identity.error());
    if (const Result<void> joined = session.log_in_secondary(login, *identity); !joined)
        refuse_secondary(session, login, joined.error());
}

void SessionManager::refuse_secondary(const ClientSession& session, const PlayerLogin& login,
                                      const std::string& reason) const {
    context_.game.log().info(printable(fmt::format("a further player of {} was refused: {}", session.label(), reason)));
    context_.loop.send(session.peer(), PlayerLeft{login.number, {GoodbyeKind::refused, reason}});
}

void SessionManager::handle_player_left(ClientSession& session, std::uint32_t number) const {
    const auto has_number = [&](const PlayerLogin& each) { return each.number == number; };
    if (std::erase_if(session.secondary_requests().waiting, has_number) > 0)
        return context_.loop.send(session.peer(), PlayerLeft{number});
    // If there is no such player, the message has crossed a refusal or a kick.
    for (Connection* player :
         session.is_logged_in() ? session.connection().secondaries() : std::vector<Connection*>()) {
        if (ConnectionAccess::login_number(*player) == number) session.log_out_secondary(*player, {});
    }
}

void SessionManager::before_commit() {
    for_each_session([&](ClientSession& session) {
        if (session.state() == State::away) wait_for_resume(session);
    });
    for_each_session([&](ClientSession& session) { drop_if_due(session); });
    for (const auto& session : sessions_.values()) session->update_flow();
}

void SessionManager::wait_for_resume(ClientSession& session) {
    session.restart_load_timeout();
    if (!was_away_before_finish(session)) return;
    // Its return or its logout changes the world, so the others need time to ack that, however late it comes.
    const NetTime now = context_.loop.now();
    finish_->deadline = std::max(finish_->deadline, now + context_.options.ack_timeout);
    if (now < finish_->began_at + context_.options.finish_timeout) return;

    const Goodbye goodbye{GoodbyeKind::fault, "the match ended before the client was back"};
    context_.loop.say_goodbye(session.peer(), goodbye);
    ++totals_.departures.timed_out;
    remove(session, "is gone: " + goodbye.reason, true);
}

void SessionManager::drop_if_due(ClientSession& session) {
    if (session.is_logged_in()) {
        if (const auto& reason = session.connection().kick_reason()) {
            const Goodbye goodbye{GoodbyeKind::kicked, *reason};
            // Sending last calls costs a commit, so one pass serves every player who has been kicked so far.
            if (session.has_unacked_calls())
                send_last_calls([](const Connection& each) { return each.kick_reason().has_value(); });
            return drop(session, goodbye);
        }
        if (const auto& fault = context_.authority.fault(session.connection()))
            return drop(session, {GoodbyeKind::fault, *fault});
        for (Connection* player : session.connection().secondaries()) {
            if (const auto& reason = player->kick_reason())
                session.log_out_secondary(*player, {GoodbyeKind::kicked, *reason});
        }
    }
    // A client in `awaiting_hello` is spared, since it may be a player who is about to resume.
    if (finish_ && session.state() == State::loading)
        return refuse(session, totals_.refusals.match_over, match_over_reason);
    if (const Result<void> timely = session.check_timeout(); !timely)
        drop(session, {GoodbyeKind::fault, timely.error()});
}

void SessionManager::send_packets() {
    bool is_first = true;
    context_.authority.send(context_.loop.now(), [&](Connection& connection, std::span<const std::uint8_t> packet) {
        // The commit and the packing have evicted the clients' records since the start of the tick.
        if (std::exchange(is_first, false)) prefetch_clients();
        context_.loop.transport().send_packet(by_connection_.at(connection.id()), packet);
    });
}

void SessionManager::send_control_messages() {
    for_each_session([&](ClientSession& session) {
        if (const Result<void> sent = session.send_control_messages(); !sent)
            drop(session, {GoodbyeKind::fault, sent.error()});
    });
    if (!syncs_.has_past_worlds()) return;
    std::uint32_t oldest = syncs_.stamp().world;
    for (const auto& session : sessions_.values()) {
        if (session->is_logged_in()) oldest = std::min(oldest, session->loaded_world());
    }
    syncs_.forget_worlds_before(oldest);
}

void SessionManager::send_last_calls(FunctionRef<bool(const Connection&)> is_chosen, bool also_if_away) {
    const auto is_owed_calls = [&](const ClientSession& session) {
        return (also_if_away ? session.is_logged_in() : session.state() == State::playing) &&
               is_chosen(session.connection()) && session.has_unacked_calls();
    };
    if (std::ranges::any_of(sessions_.values(), [&](auto& each) { return is_owed_calls(*each); }))
        context_.authority.commit(context_.loop.now());
    for (const auto& session : sessions_.values()) {
        if (is_owed_calls(*session)) session->send_last_calls();
        if (session->is_logged_in() && is_chosen(session->connection()))
            context_.authority.close(session->connection());
    }
}

void SessionManager::before_reload() {
    // This gives a local player its notifications and answers, while their listeners exist.
    context_.authority.commit(context_.loop.now());
    if (!syncs_.uses_rebuilt_module()) return send_last_calls([](const Connection& /*each*/) { return true; }, true);
    for (const auto& session : sessions_.values()) {
        if (!session->is_logged_in() || !session->has_unacked_calls()) continue;
        context_.game.log().warn(printable(session->connection().player_name() +
                                           " may miss reliable calls, since a rebuilt module was used in the tick "
                                           "that loaded it; load its feature one tick before it is activated"));
    }
}

void SessionManager::after_reload(const ModuleDefinition& module, bool has_new_code) {
    syncs_.on_reloaded(module, has_new_code);
    for (const auto& session : sessions_.values()) session->on_restarted();
}

void SessionManager::begin_finish() {
    assert(!finish_);
    const NetTime now = context_.loop.now();
    finish_ = Finish{.began_at = now, .deadline = now + context_.options.finish_timeout};
}

bool SessionManager::was_away_before_finish(const ClientSession& session) const {
    return finish_ && session.state() == State::away && session.away_since() <= finish_->began_at;
}

const ClientSession* SessionManager::find_unsettled() const {
    for (const auto& session : sessions_.values()) {
        if (!session->is_settled() && (!finish_ || session->has_player_slot())) return session.get();
    }
    return nullptr;
}

void SessionManager::say_goodbye_to_all(const Goodbye& goodbye) {
    if (goodbye.kind == GoodbyeKind::ended) send_last_calls([](const Connection& /*each*/) { return true; });
    for (const auto& session : sessions_.values()) {
        if (session->is_logged_in()) context_.authority.close(session->connection());
        const bool missed_the_match = !session->is_logged_in() && goodbye.kind == GoodbyeKind::ended;
        context_.loop.say_goodbye(session->peer(),
                                  missed_the_match ? Goodbye{GoodbyeKind::refused, match_over_reason} : goodbye);
    }
}

void SessionManager::log_out_all() {
    for_each_session([&](ClientSession& session) {
        Connection* const connection = session.is_logged_in() ? &session.connection() : nullptr;
        sessions_.erase(session.peer());
        if (connection != nullptr) log_out(*connection);
    });
}

void SessionManager::refuse(ClientSession& session, std::uint64_t& counter, const std::string& reason) {
    ++counter;
    drop(session, {GoodbyeKind::refused, reason});
}

void SessionManager::drop(ClientSession& session, const Goodbye& goodbye) {
    context_.loop.say_goodbye(session.peer(), goodbye);
    const bool is_fault = goodbye.kind == GoodbyeKind::fault;
    if (is_fault) ++totals_.departures.fault;
    if (goodbye.kind == GoodbyeKind::kicked) ++totals_.departures.kicked;
    const char* const verb = goodbye.kind == GoodbyeKind::kicked ? "kicked" : "refused";
    remove(session, fmt::format("was {}: {}", is_fault ? "dropped" : verb, goodbye.reason), is_fault);
}

void SessionManager::remove(ClientSession& session, const std::string& what_happened, bool is_lost) {
    const std::string sentence = printable(session.label() + " " + what_happened);
    context_.game.log().write(is_lost ? LogLevel::warning : LogLevel::info, sentence);
    Connection* const connection = session.is_logged_in() ? &session.connection() : nullptr;
    if (connection != nullptr && is_lost && finish_ && finish_->result && !was_away_before_finish(session))
        finish_->result = Error{sentence};
    sessions_.erase(session.peer());
    if (connection != nullptr) log_out(*connection);
}

void SessionManager::log_out(Connection& connection) {
    add_traffic(totals_, connection.stats());
    by_connection_.erase(connection.id());
    context_.authority.remove_connection(connection);
    GameAccess::log_out(context_.game, connection);
}

void SessionManager::for_each_session(FunctionRef<void(ClientSession&)> visit) {
    for (std::size_t index = 0; index < sessions_.size();) {
        const std::size_t count = sessions_.size();
        visit(*sessions_.values()[index]);
        assert(sessions_.size() == count || sessions_.size() == count - 1);
        if (sessions_.size() == count) ++index;
    }
}

const ClientSession* SessionManager::find(const Connection& connection) const {
    const PeerId* const peer = by_connection_.find(connection.primary().id());
    return peer != nullptr ? sessions_.at(*peer).get() : nullptr;
}

ServerStats SessionManager::stats() const {
    ServerStats stats = totals_;
    stats.clients = joined_count();
    stats.joining_clients = joining_count();
    stats.secondary_players = secondary_count();
    int measured = 0;
    for (const Connection* connection : context_.game.connections()) {
        if (!connection->is_primary()) continue;
        const ConnectionStats each = connection->stats();
        add_traffic(stats, each);
        stats.queued_bytes += each.queued_bytes;
        stats.worst_queued_bytes = std::max(stats.worst_queued_bytes, each.queued_bytes);
        if (connection->is_away()) {
            ++stats.away_clients;
            continue;
        }
        // The round trip is zero until the first ack.
        if (each.round_trip > Seconds(0)) ++measured;
        stats.mean_round_trip += each.round_trip;
        stats.worst_round_trip = std::max(stats.worst_round_trip, each.round_trip);
        stats.worst_loss = std::max(stats.worst_loss, each.loss);
    }
    stats.mean_round_trip /= std::max(measured, 1);
    return stats;
}

}  // namespace sheaf::detail
