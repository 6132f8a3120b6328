#include "roster.hpp"

#include "traffic_totals.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <fmt/format.h>

namespace sheaf::detail {

Roster::Roster(const ServerOptions& options, HostLink& link, ResumableListener* returns, GameInstance& game,
               Authority& authority)
    : options_(options), link_(link), returns_(returns), game_(game), authority_(authority), source_(game, authority) {}

void Roster::handle(const TransportEvent& event) {
    using Kind = TransportEvent::Kind;
    if (event.kind == Kind::connected) {
        peers_[event.peer] = {.id = event.peer,
                              .address = link_.transport().address(event.peer),
                              .deadline = link_.now() + options_.hello_timeout};
        return;
    }
    const auto found = peers_.find(event.peer);
    if (found == peers_.end()) return;
    Peer& peer = found->second;
    if (const auto excess = peer.traffic.count(event, link_.now())) return drop(peer, {GoodbyeKind::fault, *excess});

    if (event.kind == Kind::message) {
        handle_message(peer, event.bytes);
    } else if (event.kind == Kind::disconnected && event.reason.empty()) {
        // It was a returning player's new link.
        peers_.erase(found);
    } else if (event.kind == Kind::disconnected) {
        ++(event.timed_out ? totals_.departures.timed_out : totals_.departures.left);
        remove(peer, "is gone: " + event.reason, event.timed_out);
    } else {
        handle_packet(peer, event.bytes);
    }
}

void Roster::handle_packet(const Peer& peer, std::span<const std::uint8_t> packet) {
    if (peer.connection != nullptr && !peer.connection->kick_reason())
        authority_.receive(*peer.connection, packet, link_.now());
}

void Roster::before_commit() {
    for_each_peer([&](Peer& peer) {
        if (peer.away_since) wait_for_return(peer);
    });
    for_each_peer([&](Peer& peer) {
        const std::optional<Goodbye> goodbye = find_cause_to_drop(peer);
        if (!goodbye) return;
        // The first kick serves all, but for those whom a logout's handlers kick.
        if (goodbye->kind == GoodbyeKind::kicked && authority_.has_unacked_calls(*peer.connection))
            send_last_calls([](const Peer& each) { return each.connection->kick_reason().has_value(); });
        drop(peer, *goodbye);
    });
    for (auto& [id, peer] : peers_) {
        const bool lacks_classes = peer.confirmed.classes != source_.stamp().classes;
        if (peer.connection == nullptr || lacks_classes == peer.is_paused) continue;
        peer.is_paused = lacks_classes;
        authority_.set_paused(*peer.connection, lacks_classes);
    }
}

void Roster::send_packets() {
    authority_.send(link_.now(), [&](Connection& connection, std::span<const std::uint8_t> packet) {
        link_.transport().send_packet(by_connection_.at(&connection), packet);
    });
}

void Roster::after_send() {
    for_each_peer([&](Peer& peer) { keep_informed(peer); });
    if (!source_.has_past_worlds()) return;
    std::uint32_t oldest = source_.stamp().world;
    for (const auto& [id, peer] : peers_) {
        if (peer.connection != nullptr) oldest = std::min(oldest, peer.confirmed.world);
    }
    source_.forget_worlds_before(oldest);
}

void Roster::close_doors() {
    doors_open_ = false;
    closed_at_ = link_.now();
    finish_deadline_ = closed_at_ + options_.finish_timeout;
}

void Roster::say_goodbye_to_all(const Goodbye& goodbye) {
    if (goodbye.kind == GoodbyeKind::ended) send_last_calls([](const Peer& /*peer*/) { return true; });
    for (const auto& [id, peer] : peers_) {
        if (peer.connection != nullptr) authority_.close(*peer.connection);
        const bool missed_the_match = peer.connection == nullptr && goodbye.kind == GoodbyeKind::ended;
        link_.say_goodbye(id, missed_the_match ? Goodbye{GoodbyeKind::refused, "the match is over"} : goodbye);
    }
}

void Roster::log_out_all() {
    for (const auto& [id, peer] : std::exchange(peers_, {})) {
        if (peer.connection != nullptr) log_out(*peer.connection);
    }
}

std::string Roster::address_of(const Connection& connection) const {
    const auto found = by_connection_.find(&connection);
    return found == by_connection_.end() ? std::string() : peers_.at(found->second).address;
}

std::optional<std::string> Roster::find_unsettled() const {
    for (const auto& [id, peer] : peers_) {
        if (!doors_open_ && peer.name.empty()) continue;
        const bool is_settled = peer.connection != nullptr && peer.confirmed == source_.stamp() &&
                                peer.was_told_first_view && !peer.away_since && !authority_.fault(*peer.connection) &&
                                authority_.is_settled(*peer.connection);
        if (!is_settled) return peer.label();
    }
    return std::nullopt;
}

void Roster::drop(Peer& peer, const Goodbye& goodbye) {
    link_.say_goodbye(peer.id, goodbye);
    const bool is_fault = goodbye.kind == GoodbyeKind::fault;
    if (is_fault) ++totals_.departures.fault;
    if (goodbye.kind == GoodbyeKind::kicked) ++totals_.departures.kicked;
    const char* const verb = goodbye.kind == GoodbyeKind::kicked ? "kicked" : "refused";
    remove(peer, fmt::format("was {}: {}", is_fault ? "dropped" : verb, goodbye.reason), is_fault);
}

void Roster::remove(Peer& peer, const std::string& what_happened, bool is_lost) {
    const std::string sentence = printable(peer.label() + " " + what_happened);
    game_.log().write(is_lost ? LogLevel::warning : LogLevel::info, sentence);
    Connection* const connection = peer.connection;
    const PeerId id = peer.id;
    const bool spoils_the_end = is_lost && !doors_open_ && !was_away_at_close(peer);
    peers_.erase(id);
    if (connection == nullptr) return;
    if (spoils_the_end && !lost_while_closed_) lost_while_closed_ = sentence;
    log_out(*connection);
}

void Roster::log_out(Connection& connection) {
    add_traffic(totals_, connection.stats());
    by_connection_.erase(&connection);
    authority_.remove_connection(connection);
    GameAccess::log_out(game_, connection);
}

void Roster::for_each_peer(FunctionRef<void(Peer&)> visit) {
    for (auto next = peers_.begin(); next != peers_.end();) visit((next++)->second);
}

}  // namespace sheaf::detail
