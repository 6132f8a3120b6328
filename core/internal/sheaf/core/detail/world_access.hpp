#pragma once

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace sheaf::detail {

/// An actor's first properties are its location, rotation, scale and velocity.
inline constexpr std::size_t transform_properties = 4;

/// The private members of `Actor` that replication and the rest of `core` use. Each `tell_` runs that callback.
struct SHEAF_CORE_API ActorAccess {
    /// False if the game's filter throws.
    static bool is_relevant_to(const Actor& actor, const Connection& connection);
    /// The actor whose relevance this one shares, or null.
    static Actor* relevance_leader(const Actor& actor) { return actor.sheaf_relevance_leader(); }
    /// As `Actor::relevance`, without the copy.
    [[nodiscard]] static const Relevance& relevance(const Actor& actor);
    /// The actor's groups, by the number of their kind. An empty one is not set.
    [[nodiscard]] static std::span<const std::string> groups(const Actor& actor);
    /// The owning connection that was set on the actor itself, not inherited from its owner.
    static const Connection* direct_connection(const Actor& actor);
    /// The same for its groups and its relevance rule.
    static std::span<const std::string> direct_groups(const Actor& actor);
    static const Relevance* direct_relevance(const Actor& actor);
    /// Those whose owner it is.
    static std::span<Actor* const> owned(const Actor& actor);
    /// Sets the owner from a save. One that is not here yet is only referred to, until this is called again.
    static void restore_owner(Actor& actor, const Ref<Actor>& owner);
    static const Ref<Actor>& owner_reference(const Actor& actor) { return actor.sheaf_owner_.get(); }
    /// The same pair for `Actor::tie_relevance_to`.
    static void restore_leader(Actor& actor, const Ref<Actor>& leader);
    static Ref<Actor> leader_reference(const Actor& actor);
    static void set_owned_by_this_client(Actor& actor, bool owned) { actor.sheaf_owned_by_this_client_ = owned; }
    static bool is_receiver(const Actor& actor) { return actor.sheaf_is_receiver_; }
    static void set_receiver(Actor& actor, bool is_receiver) { actor.sheaf_is_receiver_ = is_receiver; }

    static void tell_ownership_changed(Actor& actor);
    /// On the authority: runs `on_ownership_changed` once for an actor that began play as the local player's.
    static void tell_local_owner(Actor& actor);
    static void tell_left_relevance(Actor& actor);
    static void tell_subobject_created(Actor& actor, Object& subobject);
    static void tell_subobject_destroyed(Actor& actor, Object& subobject);
};

/// The name of the kind of group with that number.
[[nodiscard]] SHEAF_CORE_API const std::string& group_kind_name(const Engine& engine, std::size_t number);
/// The number of the kind that a `RelevanceTerm` names. Nothing if no actor has ever had such a group.
[[nodiscard]] SHEAF_CORE_API std::optional<std::size_t> find_group_kind(const Engine& engine, std::uint32_t key);

/// How the engine, `Server` and `Client` drive a game instance, its world and its connections.
struct SHEAF_CORE_API GameAccess {
    /// Emits `login_requested`. An exception in any handler refuses the login.
    static void request_login(GameInstance& game, LoginRequest& request);
    /// A remote client needs its id while it loads the level, which is before its `Connection` exists.
    static std::uint32_t reserve_connection_id(GameInstance& game) { return ++game.last_connection_id_; }
    // Call `announce_login` after either of these, once the network driver knows the connection.
    static Connection& create_remote_connection(GameInstance& game, std::string_view player_name, std::uint32_t id);
    static Connection& create_connection(GameInstance& game, std::string_view player_name, bool is_local);
    /// The same for a player who shares the link of `primary`, and so is local, away and in the world if that is.
    static Connection& create_secondary_connection(Connection& primary, std::string_view player_name,
                                                   std::uint32_t login_number);
    static void set_identity(Connection& connection, const std::string& identity) { connection.identity_ = identity; }
    static void set_login_options(Connection& connection, const KeyValues& options) {
        connection.login_options_ = options;
    }
    static void announce_login(GameInstance& game, Connection& connection);
    static void leave_world(Connection& connection) { connection.in_world_ = false; }
    // These three apply to the connection's secondaries too.
    static void enter_world(GameInstance& game, Connection& connection);
    static void set_away(GameInstance& game, Connection& connection, bool is_away);
    static void log_out(GameInstance& game, Connection& connection);

    /// Delays the first level's `first_view_complete` until the local player has logged in and has their actors.
    static void expect_local_login(GameInstance& game) { game.awaits_local_login_ = true; }
    static void complete_first_view(GameInstance& game) { game.complete_first_view(); }
    static void set_reconnecting(GameInstance& game, bool is_reconnecting);

    static World& open_level(GameInstance& game, const LevelDescription& level) { return game.open_level(level); }
    static void finish_travel(GameInstance& game) {
        if (const auto level = std::exchange(game.destination_, std::nullopt)) game.open_level(*level);
    }
    /// For an engine that was made `Unstarted`.
    static void start(Engine& engine) { engine.start(); }
    static void set_time(Engine& engine, Seconds time) { engine.time_ = time; }
    /// For a reload. See the functions of `GameInstance`.
    static void begin_world(GameInstance& game, const LevelDescription& level);
    static void close_world(GameInstance& game, FunctionRef<void(World&)> before_end) {
        game.close_world(EndPlayReason::travel, before_end);
    }

    /// The actors whose owning connection it is, oldest first.
    static std::vector<Actor*> actors_owned_by(const Connection& connection);
};

}  // namespace sheaf::detail
