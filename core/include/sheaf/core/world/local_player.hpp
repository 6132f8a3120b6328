#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/subsystem/collection_owner.hpp>
#include <sheaf/core/subsystem/lifetimes.hpp>

#include <string>

namespace sheaf {

/// A player in this process. All of a client's local players share its one connection.
class SHEAF_CORE_API LocalPlayer final : public Object, public CollectionOwner<LocalPlayerSubsystem> {
    SHEAF_CLASS(LocalPlayer, Object);

public:
    const std::string& player_name() const { return player_name_; }
    /// Whether the game should play by itself for this player.
    bool is_bot() const { return bot_; }

private:
    friend class GameInstance;

    std::string player_name_;
    bool bot_ = false;
};

}  // namespace sheaf
