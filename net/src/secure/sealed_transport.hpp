#pragma once

#include <sheaf/net/detail/secure_transport.hpp>

#include "secure/cipher.hpp"

#include <array>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// What the secure server and client share: all that happens to a peer once its keys are agreed.
class SealedTransport : public Transport {
public:
    std::optional<TransportEvent> poll(NetTime now) final;
    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) final;
    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) final;
    void disconnect(PeerId peer) override;
    void flush(NetTime now) final { inner_->flush(now); }
    void wait(NetTime at_most) final { inner_->wait(at_most); }
    [[nodiscard]] bool idle() const final { return inner_->idle(); }
    [[nodiscard]] std::size_t max_packet_bytes(PeerId peer) const final {
        return inner_->max_packet_bytes(peer) - secure_packet_overhead;
    }
    [[nodiscard]] std::size_t max_message_bytes() const final {
        return inner_->max_message_bytes() - secure_message_overhead;
    }
    [[nodiscard]] std::string address(PeerId peer) const final { return inner_->address(peer); }

protected:
    SealedTransport(std::unique_ptr<Transport> inner, SecureSettings settings);

    /// Takes an event, other than a packet, of a peer that has no keys yet.
    virtual std::optional<TransportEvent> exchange_keys(const TransportEvent& event, NetTime now) = 0;
    /// Ends the exchanges that have taken too long.
    virtual std::optional<TransportEvent> expire_exchanges(NetTime now) = 0;

    /// Gives the peer's `connected`.
    TransportEvent admit(PeerId peer, const SessionKeys& keys);

    [[nodiscard]] Transport& inner() const { return *inner_; }
    [[nodiscard]] const SecureSettings& settings() const { return settings_; }
    [[nodiscard]] SecurityCounters& counters() const { return *settings_.counters; }

private:
    /// Turns a sealed event into the one to report, and tells whether there is one.
    bool unseal(TransportEvent& event, Cipher& cipher);
    void count_forgery(PeerId peer);

    SecurityCounters unread_counters_;
    SecureSettings settings_;
    std::unique_ptr<Transport> inner_;
    std::unordered_map<PeerId, Cipher> ciphers_;
    // Each direction has its own room, since what was received stays valid while its reader sends.
    std::array<std::uint8_t, largest_packet_limit> sealed_packet_{};
    std::array<std::uint8_t, largest_packet_limit> opened_packet_{};
    std::vector<std::uint8_t> sealed_message_;
    std::vector<std::uint8_t> opened_message_;
};

}  // namespace sheaf::detail
