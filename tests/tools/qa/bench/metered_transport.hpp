#pragma once

#include "run/allocation_tally.hpp"

#include <sheaf/net/detail/transport.hpp>

#include <cstdint>
#include <memory>
#include <utility>

namespace sheaf::bench {

struct WireTally {
    std::uint64_t datagrams = 0;
    /// As UDP payload.
    std::uint64_t bytes = 0;
    /// Those of the network in memory, which stands in for ENet and the kernel.
    std::uint64_t allocations = 0;
};

/// Counts what is sent through a transport, as if ENet carried it.
class MeteredTransport final : public detail::Transport {
public:
    /// ENet's header and its command for an unsequenced packet.
    static constexpr std::size_t enet_framing = 10;

    MeteredTransport(std::unique_ptr<Transport> inner, WireTally& tally) : inner_(std::move(inner)), tally_(tally) {}

    std::optional<detail::TransportEvent> poll(detail::NetTime now) override {
        const Excuse excuse{tally_};
        return inner_->poll(now);
    }
    void send_message(detail::PeerId peer, std::span<const std::uint8_t> bytes) override {
        const Excuse excuse{tally_};
        count(bytes.size());
        inner_->send_message(peer, bytes);
    }
    void send_packet(detail::PeerId peer, std::span<const std::uint8_t> bytes) override {
        const Excuse excuse{tally_};
        count(bytes.size());
        inner_->send_packet(peer, bytes);
    }
    void flush(detail::NetTime now) override {
        const Excuse excuse{tally_};
        inner_->flush(now);
    }
    void disconnect(detail::PeerId peer) override { inner_->disconnect(peer); }
    void wait(detail::NetTime at_most) override { inner_->wait(at_most); }
    bool idle() const override { return inner_->idle(); }
    std::size_t max_packet_bytes(detail::PeerId peer) const override { return inner_->max_packet_bytes(peer); }
    std::size_t max_message_bytes() const override { return inner_->max_message_bytes(); }
    std::string address(detail::PeerId peer) const override { return inner_->address(peer); }

private:
    struct Excuse {
        WireTally& tally;
        std::uint64_t before = allocations_so_far();

        ~Excuse() { tally.allocations += allocations_so_far() - before; }
    };

    void count(std::size_t bytes) {
        ++tally_.datagrams;
        tally_.bytes += bytes + enet_framing;
    }

    std::unique_ptr<Transport> inner_;
    WireTally& tally_;
};

}  // namespace sheaf::bench
