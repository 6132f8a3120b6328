#include "match_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/readers/dump_reader.hpp>

#include <stdexcept>

namespace sheaf::testing {

MatchClient::MatchClient(std::unique_ptr<detail::MatchClientParts> parts) : parts_(std::move(parts)) {
    parts_->on_state_changed = client().state_changed().subscribe([this](ClientState state) {
        if (state == ClientState::connected) parts_->has_joined = true;
    });
}

MatchClient::~MatchClient() = default;

Client& MatchClient::client() const {
    return *parts_->client;
}

std::string MatchClient::reason() const {
    return client().disconnection() ? client().disconnection()->reason : std::string();
}

void MatchClient::throw_missing(std::string_view what) const {
    throw std::logic_error(name() + " has no " + std::string(what) + (reason().empty() ? "" : ": " + reason()));
}

GameInstance& MatchClient::game() const {
    if (client().game() == nullptr) throw_missing("game");
    return *client().game();
}

World& MatchClient::world() const {
    if (client().world() == nullptr) throw_missing("world");
    return *client().world();
}

Connection& MatchClient::connection() const {
    if (!has_connection()) throw_missing("connection on the server");
    return *parts_->connection;
}

Connection& MatchClient::connection(std::string_view player_name) const {
    const Connection& primary = connection();
    Connection* player = parts_->match->server->game().find_connection(player_name);
    if (player == nullptr || &player->primary() != &primary)
        throw_missing("player " + std::string(player_name) + " on the server");
    return *player;
}

LocalPlayer& MatchClient::local_player(std::string_view player_name) const {
    for (LocalPlayer* player : game().local_players()) {
        if (player->player_name() == player_name) return *player;
    }
    throw_missing("local player " + std::string(player_name));
}

bool MatchClient::has_connection() const {
    if (!parts_->connection) {
        Connection* namesake = parts_->match->server->game().find_connection(name());
        if (namesake != nullptr && namesake->id() == client().connection_id()) parts_->connection = namesake;
    }
    return parts_->connection && !parts_->connection->is_destroying();
}

Object* MatchClient::find_copy(const Object& server_object) const {
    if (server_object.outer() == nullptr) return engine().find_package(server_object.name());
    const Object* outer = find_copy(*server_object.outer());
    if (outer == nullptr) return nullptr;

    Object* copy = nullptr;
    if (detail::NetView(server_object).has_stable_name()) {
        const std::string name = server_object.name();
        copy = outer->is_a<Level>() ? cast<Level>(outer)->find_placed(name) : outer->find_inner(name);
    } else if (const NetGuid guid = server_object.net_guid()) {
        detail::for_each_inner(*outer, [&](Object& inner) {
            if (inner.net_guid() == guid && !inner.is_destroying()) copy = &inner;
        });
    }
    return copy != nullptr && !copy->is_destroying() ? copy : nullptr;
}

PacketLane& MatchClient::to_client() const {
    std::optional<PacketLane>& lane = parts_->to_client;
    return lane ? *lane : lane.emplace(parts_->match->network.to_client(parts_->index));
}

PacketLane& MatchClient::to_server() const {
    std::optional<PacketLane>& lane = parts_->to_server;
    return lane ? *lane : lane.emplace(parts_->match->network.to_server(parts_->index));
}

void MatchClient::set_link(const LinkSpec& to_client, const LinkSpec& to_server) {
    parts_->match->links[parts_->index] = {to_client, to_server};
}

void MatchClient::cut() {
    parts_->is_cut = parts_->was_ever_cut = parts_->has_dead_link = true;
    parts_->match->network.cut(parts_->index);
}

void MatchClient::restore() {
    parts_->is_cut = false;
    parts_->match->network.restore(parts_->index);
}

void MatchClient::step(std::size_t count) {
    for (; count > 0; --count) {
        ++parts_->match->steps;
        client().tick();
        parts_->match->rethrow_reported();
    }
}

bool MatchClient::is_settled() const {
    if (client().state() != ClientState::disconnected)
        return client().is_settled() && has_connection() && !parts_->has_dead_link;
    return !has_connection() || parts_->match->server->state() >= ServerState::closing;
}

bool MatchClient::is_lost() const {
    const std::optional<Disconnection>& end = client().disconnection();
    if (!end || parts_->has_dead_link) return false;
    // A test sees a refusal at the join at once. A later one is a client that could not follow the server.
    if (end->cause == DisconnectCause::refused) return parts_->has_joined && parts_->match->options.strict;
    return end->cause == DisconnectCause::fault || (end->cause == DisconnectCause::timed_out && !parts_->was_ever_cut);
}

std::vector<std::string> MatchClient::differences() const {
    return detail::compare_dumps(parts_->match->server->dump_state(), client().dump_state(), name());
}

const std::vector<std::string>& MatchClient::trace() const {
    return parts_->records.trace.lines();
}

const std::vector<std::string>& MatchClient::log() const {
    return parts_->records.log;
}

bool MatchClient::has_logged(std::string_view text) const {
    return parts_->records.has_logged(text);
}

}  // namespace sheaf::testing
