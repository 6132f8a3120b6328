#pragma once

#include <sheaf/net/detail/descriptor.hpp>

#include <enet/enet.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

// All that the UDP transport asks of the operating system beyond what ENet wraps.
namespace sheaf::detail {

/// The most datagrams that one system call sends or receives.
inline constexpr std::size_t max_socket_batch = 64;

struct Datagram {
    ENetAddress address{};  ///< Of the other side.
    std::span<std::uint8_t> bytes;
};

/// Sends up to `max_socket_batch` datagrams in order, without blocking. One that the system refuses is skipped, like
/// a packet that is lost on the way. Several threads may send on one socket at once.
void send_datagrams(ENetSocket socket, std::span<const Datagram> datagrams);

/// Room for one incoming datagram, and what arrived in it.
struct ReceiveBuffer {
    std::array<std::span<std::uint8_t>, 2> parts;  ///< Filled one after the other.
    ENetAddress sender{};
    std::size_t size = 0;  ///< Zero for a datagram that did not fit.
};

/// Fills up to `max_socket_batch` buffers without blocking, and returns how many.
[[nodiscard]] std::size_t receive_datagrams(ENetSocket socket, std::span<ReceiveBuffer> buffers);

/// The size of receive buffer that the system granted, which ENet cannot report.
[[nodiscard]] std::size_t receive_buffer_bytes(ENetSocket socket);

/// A socket that is private to this process, and on which a datagram can be made to arrive at will.
class Doorbell {
public:
    /// Returns nothing, and sets `errno`, if the system has no more sockets.
    [[nodiscard]] static std::optional<Doorbell> open();

    /// Makes one more read of `socket()` succeed. Returns false if the system is out of memory.
    [[nodiscard]] bool ring() const;
    /// Reading it never blocks.
    [[nodiscard]] ENetSocket socket() const { return reader_.get(); }

private:
    Doorbell(int reader, int writer) : reader_(reader), writer_(writer) {}

    Descriptor reader_;
    Descriptor writer_;
};

}  // namespace sheaf::detail
