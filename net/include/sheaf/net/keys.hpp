#pragma once

#include <sheaf/net/export.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sheaf {

namespace detail {
struct KeyAccess;
}

/// An Ed25519 public key, which names a server or an issuer of join tokens. It is no secret.
struct SHEAF_NET_API PublicKey {
    std::array<std::uint8_t, 32> bytes{};

    /// Gives nothing unless `text` is the 64 hexadecimal digits of a valid key.
    [[nodiscard]] static std::optional<PublicKey> parse(std::string_view text);
    /// What `parse` reads.
    [[nodiscard]] std::string text() const;

    bool operator==(const PublicKey&) const = default;
};

/// The secret half of a key pair. It cannot be printed, and its memory is wiped on destruction.
class SHEAF_NET_API SecretKey {
public:
    /// A new key, from the system's random numbers.
    [[nodiscard]] static SecretKey generate();
    /// Reads what a key file holds. Gives nothing for anything else.
    [[nodiscard]] static std::optional<SecretKey> parse(std::string_view text);
    /// Throws `std::invalid_argument` if the file cannot be read, holds no key, or is open to other users.
    [[nodiscard]] static SecretKey load(const std::string& file);

    SecretKey(const SecretKey&) = default;
    SecretKey& operator=(const SecretKey&) = default;
    ~SecretKey();

    /// Makes a file that only its owner can read. Throws `std::invalid_argument` if it exists or cannot be made, and
    /// `std::runtime_error` if it cannot be filled.
    void save(const std::string& file) const;
    [[nodiscard]] PublicKey public_key() const;

private:
    friend struct detail::KeyAccess;

    explicit SecretKey(std::span<const std::uint8_t, 32> seed);

    std::array<std::uint8_t, 64> bytes_{};
};

}  // namespace sheaf
