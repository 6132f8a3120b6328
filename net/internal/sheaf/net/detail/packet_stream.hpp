#pragma once

#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/export.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// Numbers one side's packets. Never 0 and never reused. Only its low bits are sent.
using PacketNumber = std::uint64_t;

/// Whether a packet was acked or declared lost. A packet that is declared lost may still have arrived, or arrive later.
struct DeliveryStatus {
    PacketNumber number = 0;
    bool acked = false;

    friend bool operator==(const DeliveryStatus&, const DeliveryStatus&) = default;
};

struct PacketStats {
    NetTime round_trip{};  ///< Smoothed, and including the peer's ack delay. Zero before the first ack.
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
class SHEAF_NET_API PacketStream {
public:
    /// The usual header has up to 60 bits. Only heavy loss within a burst of hundreds of packets comes near this limit.
    static constexpr std::size_t max_header_bits = 1024;

    /// Both sides must start at the same number, which is at least 1.
    explicit PacketStream(PacketNumber first = 1);
    PacketStream(PacketStream&& other) noexcept;
    PacketStream& operator=(PacketStream&& other) noexcept;
    PacketStream(const PacketStream&) = delete;
    PacketStream& operator=(const PacketStream&) = delete;
    ~PacketStream();

    /// These start to load the stream into the cache. The second has to read what the first loads, so a caller with
    /// many streams should call the first for all of them before the second.
    void prefetch_state() const;
    void prefetch_in_flight() const;

    /// The number that the next packet will have.
    [[nodiscard]] PacketNumber next_number() const;
    /// The exact size of the header that `begin_packet` would write now.
    [[nodiscard]] std::size_t header_bits() const;

    /// Writes a header. Nothing is used up until `end_packet`, so a packet may be begun and then abandoned.
    PacketNumber begin_packet(BitWriter& writer, NetTime now);

    /// Records the packet last begun as sent. Only one that wants an ack is tracked and gets a `DeliveryStatus`.
    void end_packet(std::size_t bytes, bool wants_ack);

    /// Applies a header's acks and returns the packet's number. Packets may come in any order. It returns nothing, and
    /// changes nothing, for a duplicate, for a packet 4096 or more behind the newest, and for a malformed one. Only
    /// the last fails the reader. `reader` must cover the whole packet, for the statistics.
    std::optional<PacketNumber> read_header(BitReader& reader, NetTime now);

    /// Lets a packet from `read_header` be acked. Call it for ack-only packets too: gaps cost header bits.
    void accept(PacketNumber number, bool wants_ack);

    /// Whether an accepted packet still waits for its first ack. One header nearly always clears this. If the acks
    /// do not fit in one, it stays true, and each further packet carries more of them.
    [[nodiscard]] bool owes_ack() const;

    /// Appends the packets acked or lost since the last call, lowest number first. Each tracked packet appears once.
    void poll(NetTime now, std::vector<DeliveryStatus>& out);

    /// Tracked packets that `poll` has not yet reported.
    [[nodiscard]] std::size_t in_flight() const;

    /// When `read_header` last returned a number; zero before that.
    [[nodiscard]] NetTime last_received() const;

    /// The time since which tracked packets have been sent and none acked. It is `NetTime::max()` while no ack is
    /// expected, so `now - oldest_unanswered() > limit` is the whole test for a stall. No ack is expected once the
    /// last packet was lost and nothing has been sent for a second.
    [[nodiscard]] NetTime oldest_unanswered() const;

    /// The bytes a second that the path is thought to carry without building a queue, as of the last `poll`. Infinite
    /// until congestion is seen. Pass it to `SendBudget::refill`.
    [[nodiscard]] double congestion_limit() const;

    [[nodiscard]] PacketStats stats() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sheaf::detail
