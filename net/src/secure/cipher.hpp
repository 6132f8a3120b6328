#pragma once

#include "secure/replay_window.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace sheaf::detail {

/// One connection's keys, one for each direction. They are wiped when they go.
struct SessionKeys {
    std::array<std::uint8_t, 32> receive{};
    std::array<std::uint8_t, 32> send{};

    ~SessionKeys();
};

/// Seals and opens one connection's messages and packets.
///
/// A packet carries only the low 16 bits of its counter, and its reader takes the nearest counter that ends so. To keep
/// that right after any number of lost packets, the writer sends a reliable milestone each time that it has used a
/// quarter of those numbers.
class Cipher {
public:
    using Bytes = std::span<const std::uint8_t>;

    static constexpr std::uint64_t packets_per_milestone = 16384;

    enum class Verdict : std::uint8_t { genuine, milestone, forged, replayed };

    struct Opened {
        Verdict verdict = Verdict::forged;
        Bytes plain{};  ///< If it is genuine.
    };

    explicit Cipher(const SessionKeys& keys) : keys_(keys) {}

    // Each result lies in `room`. A packet's room must be large enough for it.
    [[nodiscard]] Bytes seal_packet(Bytes plain, std::span<std::uint8_t> room);
    [[nodiscard]] Opened open_packet(Bytes sealed, std::span<std::uint8_t> room);
    [[nodiscard]] Bytes seal_message(Bytes plain, std::vector<std::uint8_t>& room);
    [[nodiscard]] Opened open_message(Bytes sealed, std::vector<std::uint8_t>& room);
    /// Whether `open_message` will take it after `waiting` other messages. It changes nothing.
    [[nodiscard]] bool is_genuine_message(Bytes sealed, std::size_t waiting) const;

    /// Whether the packet just sealed calls for a milestone, which goes as a message.
    [[nodiscard]] bool owes_milestone() const { return sent_packets_ % packets_per_milestone == 0; }
    [[nodiscard]] Bytes seal_milestone(std::span<std::uint8_t> room);

private:
    /// Part of each nonce, so that none of these can pass for another.
    enum class Use : std::uint8_t { message, milestone, packet };

    void seal(Use use, std::uint64_t counter, Bytes plain, std::uint8_t* sealed) const;
    [[nodiscard]] bool open(Use use, std::uint64_t counter, Bytes sealed, std::uint8_t* plain) const;

    SessionKeys keys_;
    std::uint64_t sent_packets_ = 0;
    std::uint64_t sent_messages_ = 0;
    std::uint64_t received_messages_ = 0;
    std::uint64_t last_milestone_ = 0;
    ReplayWindow window_;
};

}  // namespace sheaf::detail
