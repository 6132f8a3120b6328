#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/net/detail/token_gate.hpp>
#include <sheaf/server/server_options.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sheaf::detail {

/// Asks clients for join tokens, if the server's options say so.
class Doorkeeper {
public:
    /// The options must hold a key.
    explicit Doorkeeper(const ServerOptions& options);

    /// Gives no token if the server asks for none.
    Result<std::optional<JoinToken>> check(std::string_view token) const;
    void spend(const JoinToken& token) { gate_->spend(token); }

private:
    std::optional<TokenGate> gate_;
};

/// What to tell the operator of a server that would let in strangers from other machines.
std::optional<std::string> find_exposure_warning(const ServerOptions& options);

}  // namespace sheaf::detail
