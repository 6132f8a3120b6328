#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// How `Server` and `Client` log their process's players in and out.
struct SHEAF_CORE_API LocalPlayerAccess {
    static LocalPlayer& add_primary(GameInstance& game, std::string_view player_name, bool is_bot) {
        return game.create_local_player(player_name, is_bot, 0);
    }
    [[nodiscard]] static bool has_new_logins(const GameInstance& game) { return !game.new_logins_.empty(); }
    /// Those that the game has asked for since the last call, by rising number. A player may be gone by now.
    static std::vector<std::pair<Ref<LocalPlayer>, LocalLogin>> take_new_logins(GameInstance& game) {
        return std::exchange(game.new_logins_, {});
    }
    [[nodiscard]] static std::uint32_t login_number(const LocalPlayer& player) {
        return player.login_number_.value_or(0);
    }
    /// Null if no player has that login number, or the game has removed that player.
    [[nodiscard]] static LocalPlayer* find(const GameInstance& game, std::uint32_t login_number);

    // These two tell the game. They do nothing if it has removed the player.
    static void accept(GameInstance& game, std::uint32_t login_number, std::uint32_t player_id);
    static void drop(GameInstance& game, std::uint32_t login_number, const std::string& reason);
};

}  // namespace sheaf::detail
