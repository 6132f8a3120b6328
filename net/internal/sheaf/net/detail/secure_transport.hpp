#pragma once

#include <sheaf/net/detail/transport.hpp>
#include <sheaf/net/export.hpp>
#include <sheaf/net/keys.hpp>

// The encryption layer authenticates and encrypts all that another transport carries. A peer counts as connected once
// the keys are agreed. A forged or replayed packet is dropped and counted. docs/handshake.md describes the format.
namespace sheaf::detail {

inline constexpr std::size_t secure_packet_overhead = PacketSeal::overhead;
inline constexpr std::size_t secure_message_overhead = 17;

struct SecurityCounters {
    std::uint64_t forged_packets = 0;        ///< Includes control messages.
    std::uint64_t replayed_packets = 0;      ///< Includes those too old for the replay window.
    std::uint64_t other_versions = 0;        ///< Clients that were refused for their protocol version.
    std::uint64_t failed_key_exchanges = 0;  ///< For any other cause.
};

struct SecureSettings {
    /// The protocol version. A peer with another is refused, and told both numbers.
    std::uint32_t version = 0;
    /// How long the other side may take over its part of the key exchange.
    NetTime exchange_timeout{5};
    /// If not null, it must outlive the transport.
    SecurityCounters* counters = nullptr;
    /// Receives a log line for what produces no event: the first forged packet, and each failed key exchange.
    std::function<void(const std::string&)> report{};
};

/// The key that a client's server must have. If it is empty, the first server to answer sets it: trust on first use.
using KeyPin = std::shared_ptr<std::optional<PublicKey>>;

[[nodiscard]] SHEAF_NET_API std::unique_ptr<Transport> secure_server(std::unique_ptr<Transport> inner,
                                                                     const SecretKey& key, SecureSettings settings);
[[nodiscard]] SHEAF_NET_API std::unique_ptr<Transport> secure_client(std::unique_ptr<Transport> inner, KeyPin pin,
                                                                     SecureSettings settings);

/// Encrypts each connection that `connect` starts. All of them insist on one server key: the one given, else the first
/// that was seen.
[[nodiscard]] SHEAF_NET_API TransportFactory secure_connector(TransportFactory connect,
                                                              std::optional<PublicKey> server_key,
                                                              SecureSettings settings);

}  // namespace sheaf::detail
