#include <sheaf/net/detail/transport.hpp>

#include <array>

namespace sheaf::detail {

void Transport::seal_and_send_packet(PeerId peer, std::span<const std::uint8_t> plain, const PacketSeal& seal) {
    std::array<std::uint8_t, largest_packet_limit> buffer;
    check_send_size("packet", plain.size() + PacketSeal::overhead, buffer.size());
    const std::span<std::uint8_t> packet = std::span(buffer).first(plain.size() + PacketSeal::overhead);
    PacketSeal::place(plain, packet);
    seal.apply(packet);
    send_packet(peer, packet);
}

void throw_over_send_limit(const char* what, std::size_t bytes, std::size_t limit) {
    throw std::length_error(std::string("Transport: a ") + what + " of " + std::to_string(bytes) +
                            " bytes is over the limit of " + std::to_string(limit));
}

}  // namespace sheaf::detail
