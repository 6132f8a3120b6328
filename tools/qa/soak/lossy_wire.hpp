#pragma once

#include "system/descriptor.hpp"

#include <cstdint>
#include <random>

namespace sheaf::soak {

/// A relay on loopback between the server and one client at a time. Unlike `--link`, it loses datagrams of every
/// kind: handshakes, control messages and their acks too.
class LossyWire {
public:
    LossyWire(std::uint16_t server_port, double loss, std::uint64_t seed);

    /// What the client connects to.
    std::uint16_t port() const { return port_; }
    void set_cut(bool is_cut) { is_cut_ = is_cut; }
    /// Passes on what waits, both ways.
    void pump();

private:
    bool passes() { return !is_cut_ && !is_lost_(random_); }

    qa::Descriptor front_;
    qa::Descriptor back_;  ///< A new one for each port of the client's, so that the server sees the change.
    std::uint16_t port_ = 0;
    std::uint16_t server_port_;
    std::uint16_t client_port_ = 0;
    std::mt19937_64 random_;
    std::bernoulli_distribution is_lost_;
    bool is_cut_ = false;
};

}  // namespace sheaf::soak
