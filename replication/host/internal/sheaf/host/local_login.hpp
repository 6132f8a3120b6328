#pragma once

#include <sheaf/core/base/key_values.hpp>
#include <sheaf/host/control_message.hpp>

#include <stdexcept>

namespace sheaf::detail {

/// For a process's own player. Throws `std::invalid_argument` if a server would refuse the name or the login options.
inline void require_valid_login(std::string_view player_name, const KeyValues& login_options) {
    Result<void> valid = check_player_name(player_name);
    if (valid) valid = check_key_values(login_options, "login option");
    if (!valid) throw std::invalid_argument(valid.error());
}

}  // namespace sheaf::detail
