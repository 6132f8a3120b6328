#include <sheaf/net/detail/transport.hpp>

#include <array>

namespace sheaf {

void Transport::sheaf_seal_and_send_packet(PeerId peer, std::span<const std::uint8_t> plain,
                                           const detail::PacketSeal& seal) {
    using detail::PacketSeal;
    std::array<std::uint8_t, largest_packet_limit> buffer;
    detail::check_send_size("packet", plain.size() + PacketSeal::overhead, buffer.size());
    const std::span<std::uint8_t> packet = std::span(buffer).first(plain.size() + PacketSeal::overhead);
    PacketSeal::place(plain, packet);
    seal.apply(packet);
    send_packet(peer, packet);
}

std::unique_ptr<Transport> detail::open_transport(const TransportFactory& factory) {
    std::unique_ptr<Transport> transport = factory();
    if (!transport) throw std::logic_error("a TransportFactory returned null; it must throw if it fails");
    if (transport->max_message_bytes() < Transport::smallest_message_limit)
        throw std::logic_error("Transport::max_message_bytes is below Transport::smallest_message_limit");
    return transport;
}

void detail::throw_over_send_limit(const char* what, std::size_t bytes, std::size_t limit) {
    throw std::length_error(std::string("Transport: a ") + what + " of " + std::to_string(bytes) +
                            " bytes is over the limit of " + std::to_string(limit));
}

}  // namespace sheaf
