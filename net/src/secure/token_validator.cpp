#include <sheaf/net/detail/token_validator.hpp>

#include <algorithm>

namespace sheaf::detail {

TokenValidator::Verdict TokenValidator::check(std::string_view text, TokenTime now) const {
    const auto refuse = [](const char* problem) {
        return Verdict{.refusal = std::string("the join token ") + problem};
    };
    if (text.empty()) return {.refusal = "the server requires a join token"};
    std::optional<JoinToken> token = JoinToken::read(text);
    if (!token) return refuse("cannot be read");
    const auto has_signed = [&](const PublicKey& issuer) { return JoinToken::is_signed_by(text, issuer); };
    if (std::ranges::none_of(settings_.issuers, has_signed)) {
        return refuse("is not signed by an issuer that the server trusts");
    }

    if (token->grant.server_key != settings_.server_key) return refuse("is for a server with another key");
    if (token->grant.server_name != settings_.server_name) return refuse("is for a server with another name");
    if (now - token->issued >= token->grant.lifetime) return refuse("has expired");
    if (token->issued > now + max_clock_lead) return refuse("comes from the future; check the clocks");
    if (token->issued < settings_.started) return refuse("was made before the server started");
    if (token->issued < horizon_) return refuse("is older than the server can remember");
    if (used_.contains({token->issued, token->id})) return refuse("has been used");
    return {.token = std::move(token)};
}

void TokenValidator::spend(const JoinToken& token) {
    used_.emplace(token.issued, token.id);
    if (used_.size() <= settings_.capacity) return;
    horizon_ = std::max(horizon_, used_.begin()->first + std::chrono::milliseconds(1));
    used_.erase(used_.begin());
}

}  // namespace sheaf::detail
