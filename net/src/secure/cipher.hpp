#pragma once

#include <sheaf/net/detail/packet_seal.hpp>
#include <sheaf/net/export.hpp>

#include "secure/replay_window.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace sheaf::detail {

/// One connection's keys, one for each direction. They are wiped on destruction.
struct SHEAF_NET_API SessionKeys {
    std::array<std::uint8_t, 32> receive{};
    std::array<std::uint8_t, 32> send{};

    ~SessionKeys();
};

/// Encrypts (seals) and decrypts (opens) one connection's messages and packets.
///
/// A packet carries only the low 16 bits of its nonce counter, and the receiver picks the nearest counter with those
/// bits. After 32,768 lost packets in a row it would pick wrongly for ever. So every 16,384 packets the sender also
/// sends a *milestone*, an empty reliable message that moves the receiver's estimate on by that much.
class SHEAF_NET_API Cipher {
public:
    using Bytes = std::span<const std::uint8_t>;

    static constexpr std::uint64_t packets_per_milestone = 16384;

    enum class Verdict : std::uint8_t { genuine, milestone, forged, replayed };

    struct Opened {
        Verdict verdict = Verdict::forged;
        Bytes plain{};  ///< If it is genuine.
    };

    explicit Cipher(const SessionKeys& keys) : keys_(keys) {}

    /// Uses up the next packet's nonce.
    [[nodiscard]] PacketSeal next_packet_seal() { return {keys_.send, ++sent_packets_}; }
    // Each result points into `buffer`.
    [[nodiscard]] Opened open_packet(Bytes sealed, std::span<std::uint8_t> buffer);
    [[nodiscard]] Bytes seal_message(Bytes plain, std::vector<std::uint8_t>& buffer);
    [[nodiscard]] Opened open_message(Bytes sealed, std::vector<std::uint8_t>& buffer);
    /// Whether `open_message` will take it after `queued` other messages. It changes nothing.
    [[nodiscard]] bool is_genuine_message(Bytes sealed, std::size_t queued) const;

    /// Whether a milestone must be sent with the packet whose seal was just taken.
    [[nodiscard]] bool owes_milestone() const { return sent_packets_ % packets_per_milestone == 0; }
    [[nodiscard]] Bytes seal_milestone(std::span<std::uint8_t> buffer);

private:
    SessionKeys keys_;
    std::uint64_t sent_packets_ = 0;
    std::uint64_t sent_messages_ = 0;
    std::uint64_t received_messages_ = 0;
    std::uint64_t last_milestone_ = 0;
    ReplayWindow window_;
};

}  // namespace sheaf::detail
