#include "secondary_logins.hpp"

#include <sheaf/core/detail/local_player_access.hpp>
#include <sheaf/host/local_login.hpp>
#include <sheaf/net/detail/secrets.hpp>
#include <sheaf/net/detail/token_validator.hpp>

#include <algorithm>

namespace sheaf::detail {

void SecondaryLogins::send_changes() {
    // Logouts come first, so that a new player can take the name and the place of one who has just left.
    if (!send_logouts()) return;
    for (const auto& [player, login] : LocalPlayerAccess::take_new_logins(game_)) {
        if (!player || player->is_destroying()) continue;
        const std::uint32_t number = LocalPlayerAccess::login_number(*player);
        if (const Result<void> sent = send_login(number, login); !sent)
            LocalPlayerAccess::drop(game_, number, "refused: " + sent.error());
    }
}

bool SecondaryLogins::send_logouts() {
    bool has_sent_all = true;
    for (auto& [number, login] : logins_) {
        if (login.has_sent_logout || LocalPlayerAccess::find(game_, number) != nullptr) continue;
        if (!login.next_call) login.next_call = proxy_.next_call();
        login.has_sent_logout = proxy_.has_acked_calls_before(*login.next_call);
        if (login.has_sent_logout) loop_.send(server_peer, PlayerLeft{number});
        has_sent_all = has_sent_all && login.has_sent_logout;
    }
    return has_sent_all;
}

Result<void> SecondaryLogins::send_login(std::uint32_t number, const LocalLogin& login) {
    if (Result<void> valid = check_login(login.player_name, login.login); !valid) return valid;
    const std::string token_text(trim_secret(login.join_token));
    if (!token_text.empty()) {
        const std::optional<JoinToken> token = JoinToken::read(token_text);
        if (!token) return Error{"the join token cannot be read"};
        // Any other server could use the token itself.
        if (server_key_ != token->grant.server_key)
            return Error{"the join token is not for a server whose key this client has pinned"};
    }
    loop_.send(server_peer, PlayerLogin{number, login.player_name, token_text, login.login});
    logins_.emplace(number, Login{});
    return {};
}

bool SecondaryLogins::handle(const PlayerJoined& joined) {
    const auto found = logins_.find(joined.number);
    if (found == logins_.end() || found->second.has_joined || joined.connection_id == 0) return false;
    found->second.has_joined = true;
    LocalPlayerAccess::accept(game_, joined.number, joined.connection_id);
    return true;
}

bool SecondaryLogins::handle(const PlayerLeft& left) {
    if (logins_.erase(left.number) == 0) return false;
    const char* verb = left.goodbye.kind == GoodbyeKind::refused ? "refused: " : "kicked: ";
    LocalPlayerAccess::drop(game_, left.number, verb + left.goodbye.reason);
    return true;
}

void SecondaryLogins::refuse_unanswered(const std::string& reason) {
    const std::string line = "refused: the connection has ended: " + reason;
    for (const auto& [number, login] : std::exchange(logins_, {})) {
        if (!login.has_joined) LocalPlayerAccess::drop(game_, number, line);
    }
    for (const auto& [player, login] : LocalPlayerAccess::take_new_logins(game_)) {
        if (player) LocalPlayerAccess::drop(game_, LocalPlayerAccess::login_number(*player), line);
    }
}

bool SecondaryLogins::is_settled() const {
    return !LocalPlayerAccess::has_new_logins(game_) && std::ranges::all_of(logins_, [this](const auto& each) {
        return each.second.has_joined && LocalPlayerAccess::find(game_, each.first) != nullptr;
    });
}

}  // namespace sheaf::detail
