#include "roster.hpp"

#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/host/player_name.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace sheaf::detail {

void Roster::handle_message(Peer& peer, std::span<const std::uint8_t> bytes) {
    const std::optional<ControlMessage> message = decode_message(bytes);
    if (!message) return drop(peer, {GoodbyeKind::fault, "the client sent a control message that cannot be read"});

    if (const auto* last = std::get_if<LastPacket>(&*message)) return handle_packet(peer, last->packet());
    if (const auto* goodbye = std::get_if<Goodbye>(&*message)) {
        link_.transport().disconnect(peer.id);
        const bool is_willing = goodbye->kind == GoodbyeKind::ended;
        ++(is_willing ? totals_.departures.left : totals_.departures.fault);
        return remove(peer, is_willing ? "left" : "left: " + goodbye->reason, !is_willing);
    }
    const auto* hello = std::get_if<Hello>(&*message);
    if (hello != nullptr && peer.name.empty()) return greet(peer, *hello);
    const auto* reply = std::get_if<SyncReply>(&*message);
    if (reply != nullptr && peer.unanswered && reply->number == peer.sync_number) return confirm(peer);
    drop(peer, {GoodbyeKind::fault, "the client sent a control message out of turn"});
}

void Roster::greet(Peer& peer, const Hello& hello) {
    ServerStats::Refusals& counts = totals_.refusals;
    if (hello.version != protocol_version) {
        return refuse(peer, counts.version,
                      fmt::format("the server speaks protocol version {} and the client version {}", protocol_version,
                                  hello.version));
    }
    if (!doors_open_) return refuse(peer, counts.match_over, "the match is over");
    // Before the name, so that a stranger cannot learn who is playing.
    const Result<std::optional<JoinToken>> token = doorkeeper_.check(hello.join_token);
    if (!token) return refuse(peer, counts.token, token.error());
    if (const auto problem = find_name_problem(hello.player_name)) return refuse(peer, counts.name, *problem);
    if (*token) drop_former_self(hello.player_name, (*token)->grant.identity);

    std::size_t greeted = 0;
    bool is_taken = game_.find_connection(hello.player_name) != nullptr;
    for (const auto& [id, other] : peers_) {
        if (!other.name.empty()) ++greeted;
        if (other.name == hello.player_name) is_taken = true;
    }
    if (is_taken) return refuse(peer, counts.name, describe_taken_name(hello.player_name));
    if (greeted >= options_.max_clients) return refuse(peer, counts.full, "the server is full");

    if (*token) {
        doorkeeper_.spend(**token);
        peer.identity = (*token)->grant.identity;
    }
    peer.name = hello.player_name;
    peer.connection_id = GameAccess::reserve_connection_id(game_);
    link_.send(peer.id, Welcome{peer.connection_id, options_.tick_rate});
    sync_or_drop(peer, source_.stamp().world);
}

void Roster::refuse(Peer& peer, std::uint64_t& count, const std::string& reason) {
    ++count;
    drop(peer, {GoodbyeKind::refused, reason});
}

void Roster::sync_or_drop(Peer& peer, std::uint32_t world) {
    if (const Result<void> sent = send_sync(peer, world); !sent) drop(peer, {GoodbyeKind::fault, sent.error()});
}

Result<void> Roster::send_sync(Peer& peer, std::uint32_t world) {
    const std::vector<std::uint8_t> bytes =
        encode_message(source_.make_sync(++peer.sync_number, peer.confirmed, world));
    if (bytes.size() > link_.transport().max_message_bytes()) {
        return Error{fmt::format("the server's classes take {} bytes to describe, and the limit is {}", bytes.size(),
                                 link_.transport().max_message_bytes())};
    }
    link_.transport().send_message(peer.id, bytes);
    peer.unanswered = source_.stamp();
    peer.unanswered->world = world;
    returns_->allow_silence(peer.id, options_.load_timeout);
    peer.deadline = link_.now() + options_.load_timeout;
    return {};
}

bool Roster::complete_sync(Peer& peer) {
    const std::uint32_t previous_world = peer.confirmed.world;
    peer.confirmed = *std::exchange(peer.unanswered, std::nullopt);
    peer.deadline.reset();
    returns_->allow_silence(peer.id, NetTime(0));
    if (peer.confirmed.world == previous_world) return false;
    if (peer.connection != nullptr) authority_.enter_world(*peer.connection, peer.confirmed.world);
    return peer.confirmed.world == source_.stamp().world;
}

void Roster::confirm(Peer& peer) {
    // If the server has travelled on meanwhile, the next sync says where to.
    if (!complete_sync(peer)) return;
    peer.was_told_first_view = false;
    if (peer.connection == nullptr) return log_in(peer);
    GameAccess::enter_world(game_, *peer.connection);
}

void Roster::send_last_calls(FunctionRef<bool(const Peer&)> is_chosen) {
    const auto is_owed_calls = [&](const Peer& peer) {
        return peer.connection != nullptr && is_chosen(peer) && !peer.away_since &&
               authority_.has_unacked_calls(*peer.connection);
    };
    if (std::ranges::any_of(peers_ | std::views::values, is_owed_calls)) authority_.commit();
    for (auto& [id, peer] : peers_) {
        if (is_owed_calls(peer)) send_last_calls_to(peer);
        if (peer.connection != nullptr && is_chosen(peer)) authority_.close(*peer.connection);
    }
}

void Roster::send_last_calls_to(Peer& peer) {
    const auto sink = [&](Connection& /*connection*/, std::span<const std::uint8_t> packet) {
        link_.send_last_packet(peer.id, packet);
    };
    // Messages arrive in order, so the client has loaded what a sync names by the time that it reads the next.
    for (std::size_t sent = 0; sent < limits::goodbye_bytes;) {
        if (peer.unanswered) complete_sync(peer);
        if (peer.confirmed.classes == source_.stamp().classes)
            sent += authority_.send_last_calls(*peer.connection, link_.now(), limits::goodbye_bytes - sent, sink);
        if (!authority_.has_unacked_calls(*peer.connection)) return;
        const std::optional<std::uint32_t> world = world_to_sync(peer);
        if (!world || !send_sync(peer, *world)) break;
    }
    game_.log().warn(
        printable(peer.name + " misses reliable calls, since a goodbye takes at most limits::goodbye_bytes"));
}

void Roster::log_in(Peer& peer) {
    if (!doors_open_) return refuse(peer, totals_.refusals.match_over, "the match is over");
    // The game is asked only now, so that no other login can come between its answer and this one.
    LoginRequest request{.player_name = peer.name, .address = peer.address, .identity = peer.identity};
    GameAccess::request_login(game_, request);
    if (request.refusal) return refuse(peer, totals_.refusals.game, *request.refusal);
    ++totals_.joins;

    Connection& connection = GameAccess::create_remote_connection(game_, peer.name, peer.connection_id);
    GameAccess::set_identity(connection, peer.identity);
    authority_.add_connection(connection, link_.transport().max_packet_bytes(peer.id));
    peer.connection = &connection;
    by_connection_[&connection] = peer.id;
    authority_.enter_world(connection, peer.confirmed.world);
    returns_->issue_ticket(peer.id);
    link_.send(peer.id, Joined{});
    game_.log().info(fmt::format("{} joined from {} as connection {}{}{}", peer.name, peer.address, peer.connection_id,
                                 peer.identity.empty() ? "" : " with a token for ", peer.identity));
    GameAccess::announce_login(game_, connection);
}

std::optional<Goodbye> Roster::find_cause_to_drop(const Peer& peer) {
    if (peer.connection != nullptr) {
        if (const auto& reason = peer.connection->kick_reason()) return Goodbye{GoodbyeKind::kicked, *reason};
        if (const auto& fault = authority_.fault(*peer.connection)) return Goodbye{GoodbyeKind::fault, *fault};
    } else if (!doors_open_ && !peer.name.empty()) {
        // One who has yet to speak may be a returning player.
        ++totals_.refusals.match_over;
        return Goodbye{GoodbyeKind::refused, "the match is over"};
    }
    if (peer.deadline && link_.is_overdue(*peer.deadline)) return Goodbye{GoodbyeKind::fault, describe_lateness(peer)};
    return std::nullopt;
}

void Roster::keep_informed(Peer& peer) {
    if (is_in_world(peer) && !peer.was_told_first_view && authority_.has_first_view(*peer.connection)) {
        peer.was_told_first_view = true;
        link_.send(peer.id, FirstView{});
    }

    if (peer.name.empty() || peer.unanswered || peer.confirmed == source_.stamp()) return;
    if (const std::optional<std::uint32_t> world = world_to_sync(peer)) return sync_or_drop(peer, *world);
    if (!peer.deadline) peer.deadline = link_.now() + options_.load_timeout;
}

std::optional<std::uint32_t> Roster::world_to_sync(const Peer& peer) const {
    if (peer.confirmed == source_.stamp()) return std::nullopt;
    if (peer.connection == nullptr || is_in_world(peer)) return source_.stamp().world;
    if (const std::optional<std::uint32_t> next = authority_.world_to_load(*peer.connection)) return next;
    // Until it has the classes it is paused, and so cannot be sent the closes that would take it out of its world.
    if (peer.confirmed.classes != source_.stamp().classes) return peer.confirmed.world;
    return std::nullopt;
}

bool Roster::is_in_world(const Peer& peer) const {
    return peer.connection != nullptr && peer.confirmed.world == source_.stamp().world;
}

std::string Roster::describe_lateness(const Peer& peer) const {
    if (peer.name.empty()) return fmt::format("the client said no hello within {} s", options_.hello_timeout.count());
    std::string task = "leave the last level";
    if (peer.unanswered) task = peer.unanswered->world == peer.confirmed.world ? "load the features" : "load the level";
    return fmt::format("the client did not {} within {} s", task, options_.load_timeout.count());
}

}  // namespace sheaf::detail
