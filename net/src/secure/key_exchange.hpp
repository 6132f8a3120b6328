#pragma once

#include <sheaf/net/keys.hpp>

#include "secure/cipher.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The client offers an ephemeral key. The server answers with an ephemeral key of its own, and signs both.
namespace sheaf::detail {

struct KeyAgreement {
    std::optional<SessionKeys> keys{};
    std::string failure{};  ///< Why there are no keys.
    bool is_version_mismatch = false;
    /// What a server sends back. After a failure it is empty, unless the versions differ.
    std::vector<std::uint8_t> answer{};
};

/// An X25519 key pair for one exchange. It is wiped afterwards, which gives forward secrecy.
struct EphemeralKey {
    EphemeralKey();
    EphemeralKey(const EphemeralKey&) = delete;
    EphemeralKey& operator=(const EphemeralKey&) = delete;
    ~EphemeralKey();

    std::array<std::uint8_t, 32> public_key{};
    std::array<std::uint8_t, 32> secret{};
};

/// The client's part.
class KeyOffer {
public:
    explicit KeyOffer(std::uint32_t version);

    [[nodiscard]] std::span<const std::uint8_t> bytes() const { return bytes_; }
    /// Fails if `pin` holds a key that is not the server's. On success `pin` holds the server's key.
    [[nodiscard]] KeyAgreement take_answer(std::span<const std::uint8_t> answer, std::optional<PublicKey>& pin) const;

private:
    std::uint32_t version_;
    EphemeralKey key_;
    std::vector<std::uint8_t> bytes_;
};

/// The server's part.
[[nodiscard]] KeyAgreement answer_key_offer(std::span<const std::uint8_t> offer, std::uint32_t version,
                                            const SecretKey& server_key);

}  // namespace sheaf::detail
