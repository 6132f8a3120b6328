#include "doorkeeper.hpp"

#include <fmt/format.h>

namespace sheaf::detail {

Doorkeeper::Doorkeeper(const ServerOptions& options) {
    if (options.token_issuers.empty()) return;
    gate_.emplace(TokenGate::Settings{.issuers = options.token_issuers,
                                      .server_key = options.key->public_key(),
                                      .server_name = options.server_name,
                                      .started = token_time_now()});
}

Result<std::optional<JoinToken>> Doorkeeper::check(std::string_view token) const {
    if (!gate_) return std::optional<JoinToken>();
    TokenGate::Verdict verdict = gate_->check(token, token_time_now());
    if (verdict.token) return std::move(verdict.token);
    return Error{std::move(verdict.refusal)};
}

std::optional<std::string> find_exposure_warning(const ServerOptions& options) {
    const bool is_local = options.bind_address == "localhost" || options.bind_address.starts_with("127.");
    if (is_local || options.net_mode == NetMode::standalone || !options.token_issuers.empty()) return std::nullopt;
    return fmt::format("listening on {} without join tokens: anyone who can reach it can join; see --token-issuer",
                       options.bind_address);
}

}  // namespace sheaf::detail
