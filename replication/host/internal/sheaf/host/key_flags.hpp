#pragma once

#include <sheaf/net/keys.hpp>

#include <CLI/CLI.hpp>

#include <string>

namespace sheaf::program {

/// The error leaves the text out, since it may be a secret in the wrong place.
inline PublicKey parse_public_key(const std::string& flag, const std::string& text) {
    if (const std::optional<PublicKey> key = PublicKey::parse(text)) return *key;
    throw CLI::ValidationError(flag,
                               "that is not a public key; one has 64 hexadecimal digits, as sheaf-token prints it");
}

}  // namespace sheaf::program
