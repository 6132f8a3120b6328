#include "roster.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

// Players who have lost their link and may yet return.
namespace sheaf::detail {

void Roster::handle(const PresenceChange& change) {
    const auto found = peers_.find(change.peer);
    if (found == peers_.end() || found->second.connection == nullptr) return;
    Peer& peer = found->second;
    if (change.is_away) {
        peer.away_since = link_.now();
        game_.log().warn(fmt::format("{} is away: {}", peer.name, change.reason));
    } else {
        peer.away_since.reset();
        ++totals_.reconnections;
        peer.address = link_.transport().address(peer.id);
        game_.log().info(fmt::format("{} is back from {}", peer.name, peer.address));
    }
    GameAccess::set_away(game_, *peer.connection, change.is_away);
}

void Roster::wait_for_return(Peer& peer) {
    if (peer.deadline) peer.deadline = link_.now() + options_.load_timeout;
    if (!was_away_at_close(peer)) return;
    // Its return or its logout leaves more to ack, however late either comes.
    finish_deadline_ = std::max(finish_deadline_, link_.now() + options_.ack_timeout);
    if (link_.now() < closed_at_ + options_.finish_timeout) return;

    const Goodbye goodbye{GoodbyeKind::fault, "the match ended before the client was back"};
    link_.say_goodbye(peer.id, goodbye);
    ++totals_.departures.timed_out;
    remove(peer, "is gone: " + goodbye.reason, true);
}

bool Roster::was_away_at_close(const Peer& peer) const {
    return !doors_open_ && peer.away_since && *peer.away_since <= closed_at_;
}

std::optional<NetTime> Roster::time_away(const Connection& connection) const {
    if (!connection.is_away()) return std::nullopt;
    return link_.now() - *peers_.at(by_connection_.at(&connection)).away_since;
}

void Roster::drop_former_self(const std::string& name, const std::string& identity) {
    const Connection* holder = game_.find_connection(name);
    if (holder == nullptr || !holder->is_away() || holder->identity() != identity) return;
    drop(peers_.at(by_connection_.at(holder)), {GoodbyeKind::kicked, "the same player has joined anew"});
}

std::string Roster::describe_taken_name(const std::string& name) const {
    const Connection* holder = game_.find_connection(name);
    const std::optional<NetTime> away = holder != nullptr ? time_away(*holder) : std::nullopt;
    if (!away) return fmt::format("the name {} is taken", name);
    return fmt::format("the name {} is taken by a player who is away, for up to {} s more", name,
                       std::max(1.0, std::ceil((options_.reconnect_timeout - *away).count())));
}

}  // namespace sheaf::detail
