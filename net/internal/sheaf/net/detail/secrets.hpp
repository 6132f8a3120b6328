#pragma once

#include <sheaf/net/export.hpp>

#include <string>
#include <string_view>

namespace sheaf::detail {

// Each secret starts with a prefix, so that it is never mistaken for a public key and can be redacted from messages.
inline constexpr std::string_view secret_key_mark = "sheaf-secret-";
inline constexpr std::string_view join_token_mark = "sheaf-join-";

/// `text` with each secret key and join token in it cut down to its mark and `...`.
[[nodiscard]] SHEAF_NET_API std::string without_secrets(std::string text);

/// `text` without the blanks, line ends and byte-order mark that an editor or a shell leaves around a secret.
[[nodiscard]] SHEAF_NET_API std::string_view trim_secret(std::string_view text);

/// The start of a file or a pipe, enough for any secret. `what` names the file in errors, as in "the key file".
/// Throws `std::invalid_argument` if it cannot be read, is UTF-16, or `must_be_private` and is open to other users.
[[nodiscard]] SHEAF_NET_API std::string read_secret_file(const std::string& file, std::string_view what,
                                                         bool must_be_private);

/// Makes a file that only its owner can read, and never replaces one. It throws as `SecretKey::save` does.
SHEAF_NET_API void write_secret_file(const std::string& file, std::string_view what, std::string_view text);

}  // namespace sheaf::detail
