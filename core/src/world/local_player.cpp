#include <sheaf/core/base/log.hpp>
#include <sheaf/core/detail/local_player_access.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/gameplay/player_controller.hpp>

namespace sheaf {

Object* LocalPlayer::find_controller() const {
    const auto is_own = [this](const PlayerController* each) {
        return each != nullptr && !each->is_destroying() && each->local_player() == this;
    };
    if (is_own(cast<PlayerController>(last_controller_.get()))) return last_controller_.get();
    const World* world = game_instance()->current_world();
    if (world == nullptr || !login_number_) return nullptr;
    for (PlayerController* each : world->actors<PlayerController>()) {
        if (!is_own(each)) continue;
        last_controller_ = Ref<Object>(each);
        return each;
    }
    return nullptr;
}

namespace detail {

LocalPlayer* LocalPlayerAccess::find(const GameInstance& game, std::uint32_t login_number) {
    for (LocalPlayer* player : game.local_players()) {
        if (player->login_number_ == login_number) return player;
    }
    return nullptr;
}

void LocalPlayerAccess::accept(GameInstance& game, std::uint32_t login_number, std::uint32_t player_id) {
    LocalPlayer* player = find(game, login_number);
    if (player == nullptr) return;
    player->player_id_ = player_id;
    run_callback(*player, "a handler of its login", [&] { game.local_player_joined.emit(*player); });
}

void LocalPlayerAccess::drop(GameInstance& game, std::uint32_t login_number, const std::string& reason) {
    LocalPlayer* player = find(game, login_number);
    if (player == nullptr) return;
    const std::string line = printable(reason);
    game.log().warn(printable(player->player_name()) + " is not playing: " + line);
    run_callback(*player, "a handler of its end", [&] { game.local_player_dropped.emit(*player, line); });
    if (!player->is_destroying()) game.remove_local_player(*player);
}

}  // namespace detail
}  // namespace sheaf
