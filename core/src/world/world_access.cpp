#include "save/save_session.hpp"
#include "world/engine_parts.hpp"
#include "world/survivors.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>

namespace sheaf::detail {

bool ActorAccess::is_relevant_to(const Actor& actor, const Connection& connection) {
    bool is_relevant = false;
    run_callback(actor, "is_relevant_to", [&] { is_relevant = actor.is_relevant_to(connection); });
    return is_relevant;
}

void ActorAccess::tell_ownership_changed(Actor& actor) {
    run_callback(actor, "on_ownership_changed", [&] { actor.on_ownership_changed(); });
}

void ActorAccess::tell_local_owner(Actor& actor) {
    if (actor.is_playing() && actor.is_locally_owned() && !std::exchange(actor.sheaf_owned_by_this_client_, true))
        tell_ownership_changed(actor);
}

void ActorAccess::tell_left_relevance(Actor& actor) {
    run_callback(actor, "on_left_relevance", [&] { actor.on_left_relevance(); });
}

void ActorAccess::tell_subobject_created(Actor& actor, Object& subobject) {
    run_callback(actor, "on_subobject_created_from_replication",
                 [&] { actor.on_subobject_created_from_replication(subobject); });
}

void ActorAccess::tell_subobject_destroyed(Actor& actor, Object& subobject) {
    run_callback(actor, "on_subobject_destroyed_from_replication",
                 [&] { actor.on_subobject_destroyed_from_replication(subobject); });
}

void GameAccess::request_login(GameInstance& game, LoginRequest& request) {
    if (SaveSession* saves = game.engine().parts().saves) {
        if (const Result<void> loaded = saves->prepare_login(request); !loaded) {
            request.refusal = loaded.error();
            return;
        }
    }
    const std::uint64_t exceptions = game.engine().exception_count();
    run_callback(game, "a handler of a login request", [&] { game.login_requested.emit(request); });
    // Fail closed: a handler that threw may have been about to refuse.
    if (game.engine().exception_count() != exceptions && !request.refusal)
        request.refusal = "the game failed while it checked the login";
}

Connection& GameAccess::create_remote_connection(GameInstance& game, std::string_view player_name, std::uint32_t id) {
    auto& connection = static_cast<Connection&>(Lifecycle::create(game.engine().class_of<Connection>(), game));
    connection.id_ = id;
    connection.player_name_ = player_name;
    Lifecycle::start(connection);
    return connection;
}

Connection& GameAccess::create_connection(GameInstance& game, std::string_view player_name, bool is_local) {
    Connection& connection = create_remote_connection(game, player_name, reserve_connection_id(game));
    connection.local_ = is_local;
    return connection;
}

Connection& GameAccess::create_secondary_connection(Connection& primary, std::string_view player_name,
                                                    std::uint32_t login_number) {
    Connection& connection = create_connection(*primary.game_instance(), player_name, primary.local_);
    connection.away_ = primary.away_;
    connection.login_number_ = login_number;
    connection.primary_ = primary;
    std::erase_if(primary.secondaries_, [](const Ref<Connection>& each) { return !each; });
    primary.secondaries_.emplace_back(connection);
    return connection;
}

void GameAccess::announce_login(GameInstance& game, Connection& connection) {
    // A secondary player whose client is still loading enters the world with the primary one.
    connection.in_world_ = connection.is_primary() || connection.primary().in_world_;
    SaveSession* saves = game.engine().parts().saves;
    const Restorer::Window window(game.engine().parts().restorer);
    const OriginScope login(game.engine(), Origin::setup);
    if (saves != nullptr) saves->on_logged_in(connection);
    run_callback(connection, "a handler of its login", [&] { game.logged_in.emit(connection); });
    if (connection.in_world_) enter_world(game, connection);
    if (connection.is_local() && std::exchange(game.awaits_local_login_, false)) game.complete_first_view();
}

void GameAccess::enter_world(GameInstance& game, Connection& connection) {
    connection.in_world_ = true;
    run_callback(connection, "a handler of its entering", [&] { game.entered_world.emit(connection); });
    if (SaveSession* saves = game.engine().parts().saves) saves->recall_actors(connection);
    for (Connection* secondary : connection.secondaries()) enter_world(game, *secondary);
}

void GameAccess::set_away(GameInstance& game, Connection& connection, bool is_away) {
    std::vector<Connection*> players = connection.secondaries();
    players.insert(players.begin(), &connection);
    for (Connection* player : players) player->away_ = is_away;
    if (NetDriver* driver = driver_of(game)) driver->presence_changed(connection);
    for (Connection* player : players)
        run_callback(*player, "a handler of its absence", [&] { game.away_changed.emit(*player); });
}

void GameAccess::log_out(GameInstance& game, Connection& connection) {
    if (connection.is_destroying()) return;
    for (Connection* secondary : connection.secondaries()) log_out(game, *secondary);
    std::vector<PendingDestroy>& pending = game.engine().parts().pending_destroy;
    const auto place = std::ssize(pending);
    Lifecycle::mark_pending_destroy(connection, EndPlayReason::destroyed);
    // Its link goes on, and loses what only this player's groups have shown it.
    if (!connection.is_primary() && !connection.groups_.empty()) connection.groups_changed();
    const auto tell_game = [&] {
        run_callback(connection, "a handler of its logout", [&] { game.logging_out.emit(connection); });
    };
    SaveSession* saves = game.engine().parts().saves;
    saves != nullptr ? saves->log_out(connection, tell_game) : tell_game();
    // The link of a secondary player goes on, and is owed the last values and calls of the actors that the game has
    // just destroyed. It gets them as their owner, so the connection must be released after them.
    if (!connection.is_primary()) std::rotate(pending.begin() + place, pending.begin() + place + 1, pending.end());
}

std::vector<Actor*> GameAccess::actors_owned_by(const Connection& connection) {
    std::vector<Actor*> actors;
    for (const Ref<Actor>& each : connection.owned_) {
        if (each && ActorAccess::direct_connection(*each) == &connection) actors.push_back(each.get());
    }
    for (std::size_t index = 0; index < actors.size(); ++index) {  // NOLINT(modernize-loop-convert): it grows meanwhile
        for (Actor* owned : ActorAccess::owned(*actors[index])) {
            if (ActorAccess::direct_connection(*owned) == nullptr) actors.push_back(owned);
        }
    }
    std::ranges::sort(actors, {}, [](const Actor* each) { return Lifecycle::serial(*each); });
    actors.erase(std::ranges::unique(actors).begin(), actors.end());
    return actors;
}

void GameAccess::begin_world(GameInstance& game, const LevelDescription& level) {
    Survivors none;
    game.begin_world(level, none);
}

void GameAccess::set_reconnecting(GameInstance& game, bool is_reconnecting) {
    game.is_reconnecting_ = is_reconnecting;
    run_callback(game, "a handler of reconnecting", [&] { game.reconnecting_changed.emit(); });
}

const std::string& group_kind_name(const Engine& engine, std::size_t number) {
    return engine.parts().group_kinds.name(number);
}

std::optional<std::size_t> find_group_kind(const Engine& engine, std::uint32_t key) {
    return engine.parts().group_kinds.find_key(key);
}

}  // namespace sheaf::detail
