#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/secrets.hpp>
#include <sheaf/net/detail/token_validator.hpp>
#include <sheaf/net/join_token.hpp>

#include "secure/signing.hpp"

#include <sodium.h>

#include <cmath>
#include <stdexcept>

namespace sheaf {
namespace {

constexpr std::uint8_t join_token_format = 1;
constexpr std::string_view join_token_purpose = "sheaf join token";
constexpr int join_token_alphabet = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
constexpr std::size_t max_grant_text_bytes = 255;
constexpr std::chrono::days longest_token_lifetime{30};

std::optional<const char*> find_grant_problem(const JoinGrant& grant) {
    if (grant.identity.empty() || grant.identity.size() > max_grant_text_bytes) {
        return "a join token's identity must have 1 to 255 bytes";
    }
    if (grant.server_name.size() > max_grant_text_bytes) return "a server's name must have at most 255 bytes";
    if (grant.server_key == PublicKey{}) return "a join token needs its server's key";
    if (std::isnan(grant.lifetime.count()) || grant.lifetime < std::chrono::milliseconds(1) ||
        grant.lifetime > longest_token_lifetime) {
        return "a join token's lifetime must be from 1 ms to 30 days";
    }
    return std::nullopt;
}

/// Decodes a token into its fields followed by its signature. The result is empty if `text` cannot be a token.
std::vector<std::uint8_t> join_token_bytes(std::string_view text) {
    if (text.size() > detail::max_join_token_bytes || !text.starts_with(detail::join_token_mark)) return {};
    std::vector<std::uint8_t> bytes(text.size());
    text.remove_prefix(detail::join_token_mark.size());
    std::size_t size = 0;
    const int status = sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(), nullptr, &size, nullptr,
                                         join_token_alphabet);
    bytes.resize(status == 0 && size > detail::signature_bytes ? size : 0);
    return bytes;
}

}  // namespace

std::string make_join_token(const SecretKey& issuer, const JoinGrant& grant) {
    if (const auto problem = find_grant_problem(grant)) throw std::invalid_argument(*problem);
    detail::JoinToken token{.issued = detail::token_time_now(), .grant = grant};
    randombytes_buf(token.id.data(), token.id.size());
    return token.sign(issuer);
}

namespace detail {

TokenTime token_time_now() {
    return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

std::string JoinToken::sign(const SecretKey& issuer) const {
    std::vector<std::uint8_t> bytes{join_token_format};
    append_all(bytes, id);
    append_number(bytes, issued.time_since_epoch().count(), 6);
    append_number(bytes, std::chrono::round<std::chrono::milliseconds>(grant.lifetime).count(), 4);
    append_all(bytes, grant.server_key.bytes);
    for (const std::string* text : {&grant.server_name, &grant.identity}) {
        append_number(bytes, text->size(), 1);
        append_all(bytes, *text);
    }
    append_all(bytes, sign_for(join_token_purpose, bytes, issuer));

    std::vector<char> letters(sodium_base64_encoded_len(bytes.size(), join_token_alphabet));
    return std::string(join_token_mark) +
           sodium_bin2base64(letters.data(), letters.size(), bytes.data(), bytes.size(), join_token_alphabet);
}

std::optional<JoinToken> JoinToken::read(std::string_view text) {
    const std::vector<std::uint8_t> bytes = join_token_bytes(text);
    BitReader reader(bytes);
    if (reader.read(8) != join_token_format) return std::nullopt;

    JoinToken token;
    for (std::uint8_t& byte : token.id) byte = static_cast<std::uint8_t>(reader.read(8));
    token.issued = TokenTime(std::chrono::milliseconds(reader.read(48)));
    token.grant.lifetime = std::chrono::milliseconds(reader.read(32));
    for (std::uint8_t& byte : token.grant.server_key.bytes) byte = static_cast<std::uint8_t>(reader.read(8));
    for (std::string* field : {&token.grant.server_name, &token.grant.identity}) {
        field->resize(static_cast<std::size_t>(reader.read(8)));
        for (char& letter : *field) letter = static_cast<char>(reader.read(8));
    }
    const bool is_whole = !reader.failed() && reader.remaining() == 8 * signature_bytes;
    if (!is_whole || find_grant_problem(token.grant)) return std::nullopt;
    return token;
}

bool JoinToken::is_signed_by(std::string_view text, const PublicKey& issuer) {
    const std::vector<std::uint8_t> bytes = join_token_bytes(text);
    const std::span all(bytes);
    return !all.empty() && is_signed_for(join_token_purpose, all.first(all.size() - signature_bytes),
                                         all.last<signature_bytes>(), issuer);
}

}  // namespace detail
}  // namespace sheaf
