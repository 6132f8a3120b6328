#pragma once

#include "session_manager.hpp"

namespace sheaf::detail {

/// Logs the players of a listen server or a standalone game in and out.
class LocalLogins {
public:
    /// Creates the primary `LocalPlayer`. Construct it before the first level opens.
    LocalLogins(const ServerOptions& options, GameInstance& game, const SessionManager& sessions);

    /// Logs in the players of the options, once the first level is open. Throws if the game refuses the primary one.
    void start();
    /// Logs out the secondary players whom the game has removed, and answers its new logins.
    void update(bool is_match_over);

private:
    [[nodiscard]] Result<void> ask_game(const std::string& name, const KeyValues& login_options) const;
    void announce(Connection& connection, const KeyValues& login_options, std::uint32_t number) const;
    [[nodiscard]] Result<void> log_in_secondary(const LocalLogin& login, std::uint32_t number) const;

    const ServerOptions& options_;
    GameInstance& game_;
    const SessionManager& sessions_;
    Connection* primary_ = nullptr;
};

}  // namespace sheaf::detail
