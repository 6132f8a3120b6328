#include <sheaf/net/detail/udp_transport.hpp>

#include "udp/enet_transport.hpp"
#include "udp/udp_address.hpp"

#include <algorithm>
#include <stdexcept>

namespace sheaf::detail {
namespace {

// A full ENet host ignores connection attempts. These spare slots let the server refuse them with a reason.
constexpr std::size_t spare_slots = 32;
constexpr std::size_t spare_slots_per_address = 8;
static_assert(max_udp_peers + spare_slots <= ENET_PROTOCOL_MAXIMUM_PEER_ID);

constexpr std::size_t usual_max_per_address = 64;

}  // namespace

std::unique_ptr<UdpTransport> listen_udp(const std::string& address, std::uint16_t port, std::size_t max_peers,
                                         std::optional<std::size_t> max_per_address) {
    const ENetAddress local = parse_listen_address(address, port);
    const std::string failure = "cannot listen on " + address_text(local);
    if (max_peers == 0 || max_peers > max_udp_peers) {
        throw std::runtime_error(failure + ": the number of clients must be from 1 to " +
                                 std::to_string(max_udp_peers));
    }
    const std::size_t per_address =
        std::min(max_per_address.value_or(is_loopback(local) ? max_udp_peers : usual_max_per_address), max_udp_peers);
    return std::make_unique<EnetTransport>(
        EnetHost::Settings{.local = local,
                           .slots = max_peers + spare_slots,
                           .slots_per_address = per_address + spare_slots_per_address,
                           .max_incoming_message = max_message_bytes_to_server,
                           .failure = failure},
        EnetTransport::Admission{.max_peers = max_peers, .max_per_address = per_address});
}

std::unique_ptr<UdpTransport> connect_udp(const std::string& host, std::uint16_t port) {
    const ENetAddress server = resolve_server_address(host, port);
    // A client of a local server opens no port to the outside.
    const ENetAddress local = parse_listen_address(is_loopback(server) ? "127.0.0.1" : "0.0.0.0", 0);
    return std::make_unique<EnetTransport>(EnetHost::Settings{.local = local,
                                                              .max_incoming_message = max_message_bytes_to_client,
                                                              .failure = "cannot connect to " + address_text(server)},
                                           server);
}

}  // namespace sheaf::detail
