#pragma once

#include <sheaf/net/detail/id_map.hpp>
#include <sheaf/net/detail/secure_transport.hpp>

#include "secure/cipher.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace sheaf::detail {

/// The base of the secure server and client. It handles a peer once its keys are agreed.
class EncryptedTransport : public TransportDecorator {
public:
    void sheaf_prefetch_peers() const final;
    std::optional<TransportEvent> poll(NetTime now) final;
    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) final;
    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) final;
    void disconnect(PeerId peer) override;
    [[nodiscard]] std::size_t max_packet_bytes(PeerId peer) const final {
        return std::clamp(inner_->max_packet_bytes(peer), smallest_packet_limit, largest_packet_limit) -
               secure_packet_overhead;
    }
    [[nodiscard]] std::size_t max_message_bytes() const final {
        return inner_->max_message_bytes() - secure_message_overhead;
    }

protected:
    EncryptedTransport(std::unique_ptr<Transport> inner, SecureSettings settings);

    /// Handles an event, other than a packet, of a peer that has no keys yet.
    virtual std::optional<TransportEvent> exchange_keys(const TransportEvent& event, NetTime now) = 0;
    /// Ends the exchanges that have taken too long.
    virtual std::optional<TransportEvent> expire_exchanges(NetTime now) = 0;

    /// Starts to encrypt for the peer, and returns its `connected` event.
    TransportEvent admit(PeerId peer, const SessionKeys& keys);

    [[nodiscard]] SecurityCounters& counters() const { return *settings_.counters; }

    SecureSettings settings_;

private:
    /// Decrypts the event in place, and returns whether to pass it to the layer above.
    bool decrypt(TransportEvent& event, Cipher& cipher);
    void count_forgery(PeerId peer);

    SecurityCounters unread_counters_;  ///< Used if the settings name no counters.
    IdMap<Cipher> ciphers_;
    // Each direction has its own buffers, since received bytes must stay valid while their reader sends.
    std::array<std::uint8_t, largest_packet_limit> opened_packet_{};
    std::vector<std::uint8_t> sealed_message_;
    std::vector<std::uint8_t> opened_message_;
};

}  // namespace sheaf::detail
