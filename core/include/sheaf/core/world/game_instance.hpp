#pragma once

#include <sheaf/core/base/key_values.hpp>
#include <sheaf/core/base/result.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/world/connection.hpp>
#include <sheaf/core/world/local_player.hpp>
#include <sheaf/core/world/world.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sheaf {

namespace detail {
class Survivors;
}

/// A player who asks to join.
struct LoginRequest {
    std::string player_name;
    std::string address;
    /// Set this to refuse the login. The client gets the text as the reason.
    std::optional<std::string> refusal{};
    /// From their join token, so its issuer vouches for it. Empty if the server asks for no tokens.
    std::string identity{};
    /// From `ClientOptions::login`. They are bounded in size, but the player chose them.
    KeyValues options{};
};

/// One running game. It owns the current world and the players, and persists across travel.
class SHEAF_CORE_API GameInstance final : public Object, public CollectionOwner<GameInstanceSubsystem> {
    SHEAF_CLASS(GameInstance, Object);

public:
    // On the authority.
    Signal<LoginRequest&> login_requested;
    Signal<Connection&> logged_in;
    /// The connection still owns its actors, and is destroyed afterwards. The actors stay.
    Signal<Connection&> logging_out;
    /// `Connection::is_away` has changed. A player who does not resume in time is logged out.
    Signal<Connection&> away_changed;
    /// A player has loaded the current world: right after `logged_in`, and again after each travel. A local player
    /// enters after `world_opened`. Calls need not wait for this, since they are kept for a player who is still
    /// loading.
    Signal<Connection&> entered_world;

    /// On a client: `is_reconnecting` has changed. While it is true, the world keeps ticking but gets no updates.
    Signal<> reconnecting_changed;
    bool is_reconnecting() const { return is_reconnecting_; }

    /// The authority has accepted the login of a player in this process, primary or secondary.
    Signal<LocalPlayer&> local_player_joined;
    /// A secondary player in this process was refused or kicked, with one line to show them. It is removed afterwards.
    Signal<LocalPlayer&, const std::string&> local_player_dropped;

    /// After the level's actors have begun play.
    Signal<World&> world_opened;
    /// Before anything in the world ends play.
    Signal<World&> world_closing;
    /// Every actor that was relevant to this process's player on entering the world has arrived.
    Signal<> first_view_complete;
    bool has_first_view() const { return has_first_view_; }

    /// Null until the first level opens.
    World* current_world() const { return world_.get(); }

    /// Replaces the world at the end of the tick, and takes connected clients along.
    /// Throws `std::logic_error` on a client, and `std::invalid_argument` if the description cannot be opened.
    void travel(LevelDescription level);
    /// The same for what `load_level` reads. On an error the world stays.
    template <class = void>  // As a template, it loses `travel({})` to the overload above.
    Result<void> travel(std::string_view name_or_file) {
        return load_and_travel(name_or_file);
    }

    /// The players on the authority, oldest first. Empty on a client.
    std::vector<Connection*> connections() const;
    /// Null if no such player is logged in, and always on a client.
    Connection* find_connection(std::string_view player_name) const;

    /// Creates a local player and its subsystems, with no login. `Server` and `Client` add the primary one themselves.
    LocalPlayer& add_local_player(std::string_view player_name, bool is_bot = false);
    /// The same for a secondary player, who logs in over this process's link and gets a `Connection` of their own.
    /// The answer comes in a later tick, as `local_player_joined` or `local_player_dropped`. Throws `std::logic_error`
    /// on a dedicated server.
    LocalPlayer& log_in_local_player(LocalLogin login);
    /// Uninitialises the player's subsystems now and destroys it. A secondary player is then logged out.
    void remove_local_player(LocalPlayer& player);
    /// Oldest first. Empty on a dedicated server.
    std::vector<LocalPlayer*> local_players() const;

private:
    friend struct detail::GameAccess;
    friend struct detail::LocalPlayerAccess;

    Result<void> load_and_travel(std::string_view name_or_file);
    LocalPlayer& create_local_player(std::string_view player_name, bool is_bot,
                                     std::optional<std::uint32_t> login_number);

    World& open_level(const LevelDescription& level);
    /// Call it when there is no world.
    World& begin_world(const LevelDescription& level, detail::Survivors& survivors);
    /// `before_end` runs after `world_closing`, while all in the world is still playing.
    void close_world(EndPlayReason reason, detail::FunctionRef<void(World&)> before_end);
    void complete_first_view();
    void sheaf_life_ends(EndPlayReason reason) override;

    Ref<World> world_;
    std::optional<LevelDescription> destination_;
    std::uint32_t last_connection_id_ = 0;
    std::uint32_t last_login_number_ = 0;
    std::vector<std::pair<Ref<LocalPlayer>, LocalLogin>> new_logins_;  ///< Until the host takes them.
    bool has_first_view_ = false;
    bool is_reconnecting_ = false;
    bool awaits_local_login_ = false;
};

}  // namespace sheaf
