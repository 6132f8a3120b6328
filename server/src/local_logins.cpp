#include "local_logins.hpp"

#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/detail/local_player_access.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/host/local_login.hpp>

#include <stdexcept>

namespace sheaf::detail {

LocalLogins::LocalLogins(const ServerOptions& options, GameInstance& game, const SessionManager& sessions)
    : options_(options), game_(game), sessions_(sessions) {
    GameAccess::expect_local_login(game);
    LocalPlayerAccess::add_primary(game, options.player_name, options.is_bot);
    for (const LocalLogin& each : options.secondary_players) game.log_in_local_player(each);
}

void LocalLogins::start() {
    if (const Result<void> admitted = ask_game(options_.player_name, options_.login); !admitted)
        throw std::runtime_error("the game refused its own local player: " + admitted.error());
    primary_ = &GameAccess::create_connection(game_, options_.player_name, true);
    announce(*primary_, options_.login, 0);
    update(false);
}

void LocalLogins::update(bool is_match_over) {
    // Logouts come first, so that a new player can take the name and the place of one who has just left.
    for (Connection* each : is_match_over ? std::vector<Connection*>() : primary_->secondaries()) {
        if (LocalPlayerAccess::find(game_, ConnectionAccess::login_number(*each)) == nullptr)
            GameAccess::log_out(game_, *each);
    }
    for (const auto& [player, login] : LocalPlayerAccess::take_new_logins(game_)) {
        if (!player || player->is_destroying()) continue;
        const std::uint32_t number = LocalPlayerAccess::login_number(*player);
        const Result<void> joined = is_match_over ? Error{match_over_reason} : log_in_secondary(login, number);
        if (!joined) LocalPlayerAccess::drop(game_, number, "refused: " + joined.error());
    }
}

Result<void> LocalLogins::log_in_secondary(const LocalLogin& login, std::uint32_t number) const {
    Result<void> admitted = check_login(login.player_name, login.login);
    if (admitted) admitted = sessions_.check_room_on_link(primary_->secondaries().size());
    if (admitted) admitted = sessions_.check_name_is_free(login.player_name);
    if (admitted) admitted = ask_game(login.player_name, login.login);
    if (admitted)
        announce(GameAccess::create_secondary_connection(*primary_, login.player_name, number), login.login, number);
    return admitted;
}

Result<void> LocalLogins::ask_game(const std::string& name, const KeyValues& login_options) const {
    LoginRequest request{.player_name = name, .address = "local", .options = login_options};
    GameAccess::request_login(game_, request);
    if (request.refusal) return Error{*request.refusal};
    return {};
}

void LocalLogins::announce(Connection& connection, const KeyValues& login_options, std::uint32_t number) const {
    GameAccess::set_login_options(connection, login_options);
    GameAccess::announce_login(game_, connection);
    LocalPlayerAccess::accept(game_, number, connection.id());
}

}  // namespace sheaf::detail
