#pragma once

#include <sheaf/net/detail/transport.hpp>
#include <sheaf/net/keys.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

// Transports that encrypt and authenticate all that another one carries. A peer counts as connected once the keys are
// agreed. A forged or replayed packet is dropped and counted. docs/handshake.md gives the bytes.
namespace sheaf::detail {

inline constexpr std::size_t secure_packet_overhead = 18;
inline constexpr std::size_t secure_message_overhead = 17;

struct SecurityCounters {
    std::uint64_t forged_packets = 0;        ///< Control messages too.
    std::uint64_t replayed_packets = 0;      ///< Or too old to tell.
    std::uint64_t other_versions = 0;        ///< Clients that were refused for their protocol version.
    std::uint64_t failed_key_exchanges = 0;  ///< For any other cause.
};

struct SecureSettings {
    /// The protocol's. A peer with another is told both numbers.
    std::uint32_t version = 0;
    /// How long the other side may take over its part of the key exchange.
    NetTime patience{5};
    /// If not null, it must outlive the transport.
    SecurityCounters* counters = nullptr;
    /// Gets one line about what gives no event: the first forged packet, and each client whose key exchange fails.
    std::function<void(const std::string&)> report{};
};

/// The key that a client's server must have. If it is empty, it is given that of the first server to answer.
using KeyPin = std::shared_ptr<std::optional<PublicKey>>;

[[nodiscard]] std::unique_ptr<Transport> secure_server(std::unique_ptr<Transport> inner, const SecretKey& key,
                                                       SecureSettings settings);
[[nodiscard]] std::unique_ptr<Transport> secure_client(std::unique_ptr<Transport> inner, KeyPin pin,
                                                       SecureSettings settings);

/// Each call of the result starts a new secure connection over UDP, and all of them insist on one server key: the
/// one given, else the first that was seen. The host is looked up once, now. Both throw as `connect_udp` does.
[[nodiscard]] std::function<std::unique_ptr<Transport>()> secure_udp_dialer(const std::string& host, std::uint16_t port,
                                                                            std::optional<PublicKey> server_key,
                                                                            SecureSettings settings);

}  // namespace sheaf::detail
