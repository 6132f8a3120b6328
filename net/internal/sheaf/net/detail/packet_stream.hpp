#pragma once

#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/net/detail/net_time.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// Counts one side's packets. Never 0 and never reused; only its low bits travel.
using PacketNumber = std::uint64_t;

/// What became of a packet. One that is called lost may still have arrived, or arrive later.
struct DeliveryStatus {
    PacketNumber number = 0;
    bool acked = false;

    friend bool operator==(const DeliveryStatus&, const DeliveryStatus&) = default;
};

struct PacketStats {
    NetTime round_trip{};  ///< Smoothed, with the wait for the peer's tick. Zero before the first ack.
    double loss = 0;       ///< The fraction of recent tracked packets that were lost.
    std::uint64_t packets_sent = 0;
    std::uint64_t packets_received = 0;  ///< Without duplicates and malformed packets.
    std::uint64_t packets_lost = 0;
    std::uint64_t bytes_sent = 0;
    std::uint64_t bytes_received = 0;
    std::uint64_t bytes_lost = 0;
    double send_bytes_per_second = 0;  ///< Both rates are measured by `poll`, once a second.
    double receive_bytes_per_second = 0;
};

/// One side of a connection: numbers the packets that it sends, acks those that it accepts, and finds out which of
/// its own arrived. It has no socket and no clock. Each tick: read what came in, `poll`, then send.
class PacketStream {
public:
    /// No header is larger. It takes heavy loss within a burst of hundreds to come near; up to 60 bits is usual.
    static constexpr std::size_t max_header_bits = 1024;

    /// Both sides must start at the same number, which is at least 1.
    explicit PacketStream(PacketNumber first = 1);
    PacketStream(PacketStream&& other) noexcept;
    PacketStream& operator=(PacketStream&& other) noexcept;
    PacketStream(const PacketStream&) = delete;
    PacketStream& operator=(const PacketStream&) = delete;
    ~PacketStream();

    /// The exact size of the header that `begin_packet` would write now.
    [[nodiscard]] std::size_t header_bits() const;

    /// Writes a header. Nothing is used up until `end_packet`, so a packet may be begun and then abandoned.
    PacketNumber begin_packet(BitWriter& writer, NetTime now);

    /// Records the packet last begun as sent. Only one that wants an ack is tracked and gets a fate.
    void end_packet(std::size_t bytes, bool wants_ack);

    /// Takes in a header's acks and gives the packet's number, in whatever order packets come. Gives nothing, and
    /// changes nothing, for a packet that was already accepted, is 4096 or more behind the newest, or is malformed;
    /// only the last fails the reader. `reader` must cover the whole packet, for the statistics.
    std::optional<PacketNumber> read_header(BitReader& reader, NetTime now);

    /// Lets a packet from `read_header` be acked. Call it for ack-only packets too: gaps cost header bits.
    void accept(PacketNumber number, bool wants_ack);

    /// Whether an accepted packet still waits for its first ack. One header nearly always settles this; if the acks
    /// do not fit one, it stays true, and each further packet carries more of them.
    [[nodiscard]] bool owes_ack() const;

    /// Appends the fates decided since the last call, lowest number first. Each tracked packet gets exactly one.
    void poll(NetTime now, std::vector<DeliveryStatus>& out);

    /// Tracked packets whose fate `poll` has not yet given.
    [[nodiscard]] std::size_t in_flight() const;

    /// When `read_header` last gave a number; zero before that.
    [[nodiscard]] NetTime last_received() const;

    /// Since when tracked packets have been going out with none acked. `NetTime::max()` when no answer is awaited, so
    /// `now - oldest_unanswered() > limit` is the whole test for a stall. A lost packet that nothing follows for a
    /// second is no longer awaited.
    [[nodiscard]] NetTime oldest_unanswered() const;

    /// The bytes a second that the path is thought to carry without building a queue, as of the last `poll`. Infinite
    /// while it has shown no limit. It is for `SendBudget::refill`.
    [[nodiscard]] double congestion_limit() const;

    [[nodiscard]] PacketStats stats() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sheaf::detail
