#pragma once

#include <sheaf/net/detail/transport.hpp>
#include <sheaf/net/export.hpp>
#include <sheaf/net/task_system.hpp>

namespace sheaf::detail {

/// A transport over UDP and IPv4. A peer counts as connected only once its address is validated.
class UdpTransport : public Transport {
public:
    /// The local port, which the system chose if 0 was asked for.
    [[nodiscard]] virtual std::uint16_t port() const = 0;
    /// How many full datagrams the system holds between two polls.
    [[nodiscard]] virtual std::size_t receive_capacity() const = 0;
};

inline constexpr std::size_t max_udp_peers = 4000;

/// Listens on an IPv4 address or "localhost". Clients beyond `max_peers`, or beyond `max_per_address` from one
/// address, are refused with the reason. The latter defaults to 64, and to no limit when listening on loopback.
/// Packets are encrypted and sent on `tasks`, which must outlive the transport. Null means the calling thread.
/// Throws std::runtime_error with one line that names the cause.
[[nodiscard]] SHEAF_NET_API std::unique_ptr<UdpTransport> listen_udp(
    const std::string& address, std::uint16_t port, std::size_t max_peers,
    std::optional<std::size_t> max_per_address = std::nullopt, TaskSystem* tasks = nullptr);

/// Starts to connect; looking up a name may block. Within 5 s of its first poll the transport gives `connected` or
/// `disconnected` for `server_peer`. Throws std::runtime_error with one line that names the cause.
[[nodiscard]] SHEAF_NET_API std::unique_ptr<UdpTransport> connect_udp(const std::string& host, std::uint16_t port);
/// Each call of the result is a `connect_udp`. The host is looked up once, now.
[[nodiscard]] SHEAF_NET_API TransportFactory udp_connector(const std::string& host, std::uint16_t port);

}  // namespace sheaf::detail
