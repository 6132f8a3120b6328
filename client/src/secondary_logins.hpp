#pragma once

#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/host/host_loop.hpp>
#include <sheaf/net/keys.hpp>
#include <sheaf/replication/detail/proxy.hpp>

#include <map>
#include <optional>

namespace sheaf::detail {

/// Tells the server of the secondary players that the game logs in and removes, and tells the game the answers.
class SecondaryLogins {
public:
    /// `server_key` is the one that the client has pinned, if any.
    SecondaryLogins(GameInstance& game, const HostLoop& loop, const Proxy& proxy, std::optional<PublicKey> server_key)
        : game_(game), loop_(loop), proxy_(proxy), server_key_(server_key) {}

    void send_changes();
    // These two return false if the message is out of turn.
    [[nodiscard]] bool handle(const PlayerJoined& joined);
    [[nodiscard]] bool handle(const PlayerLeft& left);
    /// The connection has ended, so no login will get an answer any more.
    void refuse_unanswered(const std::string& reason);

    /// Whether the server has answered all that the game has asked for.
    [[nodiscard]] bool is_settled() const;

private:
    /// From the `PlayerLogin` until the server's `PlayerLeft`.
    struct Login {
        bool has_joined = false;
        /// Set once the game has removed the player. The logout waits for the reliable calls before this one, which
        /// it could otherwise overtake.
        std::optional<std::uint64_t> next_call;
        bool has_sent_logout = false;
    };

    /// Returns false if one has to wait.
    bool send_logouts();
    [[nodiscard]] Result<void> send_login(std::uint32_t number, const LocalLogin& login);

    GameInstance& game_;
    const HostLoop& loop_;
    const Proxy& proxy_;
    std::optional<PublicKey> server_key_;
    std::map<std::uint32_t, Login> logins_;  ///< By number.
};

}  // namespace sheaf::detail
