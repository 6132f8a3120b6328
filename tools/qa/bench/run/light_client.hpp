#pragma once

#include <sheaf/host/host_loop.hpp>
#include <sheaf/net/detail/packet_stream.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace sheaf::bench {

/// A client that joins, decrypts and acks as a `Client` does, but has no game and reads no bunch. The server cannot
/// tell the two apart, and one core can run a thousand of these at the server's pace.
class LightClient {
public:
    /// Starts to connect to that port on the loopback address.
    LightClient(std::string player_name, std::uint16_t port);

    /// Takes in what has arrived, and acks it. Throws `std::runtime_error` if it is refused, dropped or cut off.
    void tick();
    bool has_first_view() const { return has_first_view_; }
    /// Whether the server has ended the match.
    bool has_ended() const { return has_ended_; }

private:
    void handle(const detail::TransportEvent& event);
    void handle_message(std::span<const std::uint8_t> bytes);
    void handle_packet(std::span<const std::uint8_t> bytes);
    void send_acks();
    [[noreturn]] void fail(const std::string& reason) const;

    std::string player_name_;
    detail::HostLoop loop_{{}};
    detail::PacketStream stream_;
    detail::BitWriter packet_;
    std::vector<detail::DeliveryStatus> statuses_;
    bool has_first_view_ = false;
    bool has_ended_ = false;
};

}  // namespace sheaf::bench
