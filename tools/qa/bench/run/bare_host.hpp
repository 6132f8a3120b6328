#pragma once

#include "run/plan.hpp"

#include <enet/enet.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace sheaf::bench {

/// An ENet host on the loopback address that does no more than it must. It lasts as long as its process.
class BareHost {
public:
    explicit BareHost(std::size_t peers);

    std::uint16_t port() const { return host_->address.port; }
    void connect(std::uint16_t port);
    /// Those that are connected.
    std::span<ENetPeer* const> peers() const { return peers_; }

    /// Takes in all that has arrived, and drops it.
    void drain();

private:
    ENetHost* host_ = nullptr;
    std::vector<ENetPeer*> peers_;
};

/// Repeats a measured flow at its rate, with one prebuilt packet of its mean size.
class Sender {
public:
    Sender(const Flow& flow, std::uint32_t ticks);

    /// Sends what is due by the end of so many ticks, to each peer in turn.
    void send_until(double ticks, std::span<ENetPeer* const> peers);

private:
    ENetPacket* packet_;
    double per_tick_;
    std::uint64_t sent_ = 0;
};

}  // namespace sheaf::bench
