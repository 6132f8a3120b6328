#pragma once

#include <sheaf/core/base/key_values.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/subsystem/collection_owner.hpp>
#include <sheaf/core/subsystem/lifetimes.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace sheaf {

class PlayerController;

namespace detail {
struct LocalPlayerAccess;
}

/// How a secondary player logs in. The members mean the same as in `ClientOptions`.
struct LocalLogin {
    std::string player_name{};
    bool is_bot = false;
    KeyValues login{};
    /// A server that asks for tokens needs one for each player. The authority's own players need none.
    std::string join_token{};
};

/// A player in this process. All of a client's local players share its one link.
class SHEAF_CORE_API LocalPlayer final : public Object, public CollectionOwner<LocalPlayerSubsystem> {
    SHEAF_CLASS(LocalPlayer, Object);

public:
    const std::string& player_name() const { return player_name_; }
    /// Whether the game should play by itself for this player.
    bool is_bot() const { return bot_; }

    /// Whether the authority has accepted its login. Never true of one from `add_local_player`.
    [[nodiscard]] bool is_logged_in() const { return player_id_ != 0; }
    /// The id of its `Connection`, as in `PlayerState::player_id`. It is 0 until it is logged in.
    [[nodiscard]] std::uint32_t player_id() const { return player_id_; }
    /// Null if it has none here, or that is not a `T`. On a client it may arrive before or after the login's answer.
    template <class T = PlayerController>
    [[nodiscard]] T* controller() const {
        return cast<T>(find_controller());
    }

private:
    friend class GameInstance;
    friend struct detail::LocalPlayerAccess;

    [[nodiscard]] Object* find_controller() const;

    std::string player_name_;
    bool bot_ = false;
    /// Tells the logins of one process apart: 0 for the primary player, and counted up from there. The process chooses
    /// it, so it can match a controller that arrives before the answer to the login. Empty without a login.
    std::optional<std::uint32_t> login_number_;
    std::uint32_t player_id_ = 0;
    mutable Ref<Object> last_controller_;
};

}  // namespace sheaf
