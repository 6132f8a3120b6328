#pragma once

#include <sheaf/core/base/key_values.hpp>
#include <sheaf/core/world/local_player.hpp>
#include <sheaf/host/control_message.hpp>

#include <stdexcept>

namespace sheaf::detail {

/// For a process's own player. Fails if a server would refuse the name or the login options.
inline Result<void> check_login(std::string_view player_name, const KeyValues& login_options) {
    const Result<void> valid = check_player_name(player_name);
    return valid ? check_key_values(login_options, "login option") : valid;
}

/// The same for all the players in a `ServerOptions` or a `ClientOptions`. Throws `std::invalid_argument`.
void require_valid_logins(const auto& options) {
    Result<void> valid = check_login(options.player_name, options.login);
    for (const LocalLogin& each : options.secondary_players) {
        if (valid) valid = check_login(each.player_name, each.login);
    }
    if (!valid) throw std::invalid_argument(valid.error());
}

}  // namespace sheaf::detail
