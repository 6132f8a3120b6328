#pragma once

#include <sheaf/net/export.hpp>
#include <sheaf/net/keys.hpp>

#include <chrono>
#include <string>

namespace sheaf {

/// Whom a join token lets in, where, and for how long.
struct JoinGrant {
    /// Who the player is to the game, such as an account id: 1 to 255 bytes. Whoever holds the token can read it.
    std::string identity{};
    /// The client gives the token only to the server that has this key, and only that server takes it.
    PublicKey server_key{};
    /// Must equal that server's `server_name`. At most 255 bytes.
    std::string server_name{};
    /// From 1 ms to 30 days. The token holds it to the nearest millisecond.
    std::chrono::duration<double> lifetime = std::chrono::minutes(1);
};

/// One line of text that lets one client in, once. Keep it as secret as a password until then. Make it after the
/// server has started. Any thread may call this. Throws `std::invalid_argument` for a field out of range.
[[nodiscard]] SHEAF_NET_API std::string make_join_token(const SecretKey& issuer, const JoinGrant& grant);

}  // namespace sheaf
