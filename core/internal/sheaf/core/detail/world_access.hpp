#pragma once

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

namespace sheaf::detail {

/// An actor's first properties are its location, rotation, scale and velocity.
inline constexpr std::size_t transform_properties = 4;

/// What replication needs of an actor beyond its public face.
struct ActorAccess {
    /// False if the game's filter throws.
    static bool is_relevant_to(const Actor& actor, const Connection& connection) {
        bool is_relevant = false;
        run_callback(actor, "is_relevant_to", [&] { is_relevant = actor.is_relevant_to(connection); });
        return is_relevant;
    }
    /// The actor whose relevance this one shares, or null.
    static Actor* relevance_leader(const Actor& actor) { return actor.sheaf_relevance_leader(); }

    static void set_owned_by_this_client(Actor& actor, bool owned) { actor.sheaf_owned_by_this_client_ = owned; }
    static void tell_ownership_changed(Actor& actor) {
        run_callback(actor, "on_ownership_changed", [&] { actor.on_ownership_changed(); });
    }
    /// On the authority: an actor that began play as the local player's is announced as a client's would be.
    static void tell_local_owner(Actor& actor) {
        if (actor.is_playing() && actor.is_locally_owned() && !std::exchange(actor.sheaf_owned_by_this_client_, true))
            tell_ownership_changed(actor);
    }
    static void tell_left_relevance(Actor& actor) {
        run_callback(actor, "on_left_relevance", [&] { actor.on_left_relevance(); });
    }
};

/// What `Server` and `Client` need of a game instance beyond its public face.
struct GameAccess {
    /// Asks the game. An exception in any of its handlers is a refusal.
    static void request_login(GameInstance& game, LoginRequest& request);
    static void announce_login(GameInstance& game, Connection& connection);
    /// Holds back the first level's `first_view_complete` until the local player has logged in and has their actors.
    static void expect_local_login(GameInstance& game) { game.awaits_local_login_ = true; }
    static void enter_world(GameInstance& game, Connection& connection) { game.enter_world(connection); }
    /// The caller announces the login once the network knows the connection.
    static Connection& create_connection(GameInstance& game, std::string_view player_name, bool is_local) {
        return game.create_connection(player_name, is_local, reserve_connection_id(game));
    }
    /// A client needs its id to load the level, which is before its connection exists.
    static std::uint32_t reserve_connection_id(GameInstance& game) { return ++game.last_connection_id_; }
    static Connection& create_remote_connection(GameInstance& game, std::string_view player_name, std::uint32_t id) {
        return game.create_connection(player_name, false, id);
    }
    static void log_out(GameInstance& game, Connection& connection) { game.log_out(connection); }
    static void set_identity(Connection& connection, const std::string& identity) { connection.identity_ = identity; }
    static void set_away(GameInstance& game, Connection& connection, bool is_away) {
        connection.away_ = is_away;
        run_callback(connection, "a handler of its absence", [&] { game.away_changed.emit(connection); });
    }
    static void set_reconnecting(GameInstance& game, bool is_reconnecting) {
        game.is_reconnecting_ = is_reconnecting;
        run_callback(game, "a handler of reconnecting", [&] { game.reconnecting_changed.emit(); });
    }
    static void complete_first_view(GameInstance& game) { game.complete_first_view(); }
    static void finish_travel(GameInstance& game) { game.finish_travel(); }
};

}  // namespace sheaf::detail
