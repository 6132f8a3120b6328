#pragma once

#include <sheaf/net/export.hpp>
#include <sheaf/net/join_token.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Tokens pass between machines, so they use Unix time.
using TokenTime = std::chrono::sys_time<std::chrono::milliseconds>;

[[nodiscard]] SHEAF_NET_API TokenTime token_time_now();

inline constexpr std::size_t max_join_token_bytes = 1024;

/// A join token's fields. docs/security.md gives its layout.
struct SHEAF_NET_API JoinToken {
    using Id = std::array<std::uint8_t, 16>;

    Id id{};
    TokenTime issued{};
    JoinGrant grant{};

    [[nodiscard]] std::string sign(const SecretKey& issuer) const;
    /// Returns nothing unless `text` has a token's form. It does not check the signature.
    [[nodiscard]] static std::optional<JoinToken> read(std::string_view text);
    [[nodiscard]] static bool is_signed_by(std::string_view text, const PublicKey& issuer);
};

/// Validates join tokens for a server, and accepts each only once.
///
/// It rejects every token issued before a horizon, and remembers the used ones issued since. The horizon begins at the
/// server's start, so a restart allows no replay. It moves forward when the set of used tokens is full.
class SHEAF_NET_API TokenValidator {
public:
    static constexpr std::size_t max_remembered = 16384;
    /// How far an issuer's clock may be ahead of the server's.
    static constexpr std::chrono::seconds max_clock_lead{10};

    struct Settings {
        std::vector<PublicKey> issuers{};
        PublicKey server_key{};
        std::string server_name{};
        TokenTime started{};
        std::size_t capacity = max_remembered;
    };

    struct Verdict {
        std::optional<JoinToken> token{};
        std::string refusal{};  ///< Why there is no token. It never quotes the token.
    };

    explicit TokenValidator(Settings settings) : settings_(std::move(settings)), horizon_(settings_.started) {}

    [[nodiscard]] Verdict check(std::string_view text, TokenTime now) const;
    /// Marks the token as used, so that `check` rejects it.
    void spend(const JoinToken& token);

    [[nodiscard]] std::size_t remembered() const { return used_.size(); }

private:
    Settings settings_;
    TokenTime horizon_;
    std::set<std::pair<TokenTime, JoinToken::Id>> used_;
};

}  // namespace sheaf::detail
