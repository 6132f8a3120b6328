#pragma once

#include <sheaf/net/keys.hpp>

#include "secure/cipher.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The client offers a one-off key. The server answers with a one-off key of its own, and signs both.
namespace sheaf::detail {

struct KeyAgreement {
    std::optional<SessionKeys> keys{};
    std::string failure{};  ///< If there are no keys.
    /// From a server, what to send back. After a failure it is empty, unless the versions differ.
    std::vector<std::uint8_t> answer{};
};

/// An X25519 key pair for one exchange. Once it is gone, nobody can work out that exchange's keys again.
struct OneOffKey {
    OneOffKey();
    OneOffKey(const OneOffKey&) = delete;
    OneOffKey& operator=(const OneOffKey&) = delete;
    ~OneOffKey();

    std::array<std::uint8_t, 32> shown{};
    std::array<std::uint8_t, 32> secret{};
};

/// The client's part.
class KeyOffer {
public:
    explicit KeyOffer(std::uint32_t version);

    [[nodiscard]] std::span<const std::uint8_t> bytes() const { return bytes_; }
    /// Fails if `pin` holds a key that is not the server's. Success fills it.
    [[nodiscard]] KeyAgreement take_answer(std::span<const std::uint8_t> answer, std::optional<PublicKey>& pin) const;

private:
    std::uint32_t version_;
    OneOffKey key_;
    std::vector<std::uint8_t> bytes_;
};

/// The server's part.
[[nodiscard]] KeyAgreement answer_key_offer(std::span<const std::uint8_t> offer, std::uint32_t version,
                                            const SecretKey& server_key);

}  // namespace sheaf::detail
