#pragma once

#include "authority/pack/bunch_writer.hpp"
#include "authority/pack/short_bunches.hpp"

#include <array>

namespace sheaf::detail {

/// What packing needs of the authority as a whole.
struct PackContext {
    const AuthorityOptions& options;
    const std::uint64_t& tick;
    WorkCounters& counters;
    const AuthorityObservers& observers;
};

/// Fills one connection's packets of one tick with bunches, and hands each to the sink when it is full.
class PacketBuilder {
public:
    /// Memory that is reused from one connection to the next.
    struct Buffers {
        BitWriter packet;
        std::array<BitCode, 256> short_codes{};
    };

    PacketBuilder(const PackContext& context, Buffers& buffers, BunchWriter& bunches, ClientConnection& connection,
                  NetTime now, Authority::PacketSink sink)
        : client(connection),
          context_(context),
          buffers_(buffers),
          packet_(buffers.packet),
          bunches_(bunches),
          now_(now),
          sink_(sink) {}

    ClientConnection& client;

    /// Keeps its packets that much below the largest size. A fragment still fits, since headers never take all the
    /// room that is reserved for them.
    void leave_spare(std::size_t bytes) { limit_ -= bytes * 8; }
    /// Chooses the code for channel ids in the packets that begin from now on.
    void expect_step(std::size_t usual_step);

    /// `write(out, room)` appends a bunch if it fits. Returns false if it does not fit even into an empty packet.
    bool append(ChannelId channel, FunctionRef<bool(BitWriter&, std::size_t)> write);
    /// Writes the same bits for short updates, many at once. The first bunch of a packet must use `append`.
    ShortBunches start_short(std::size_t until_bits) const {
        const std::size_t room = bunches_in_packet_ > 0 ? limit_ - packet_.size() : 0;
        return {buffers_.short_codes, channels_, room, until_bits - bits(), bunches_.last_shape()};
    }
    void append(const ShortBunches& bunches) {
        packet_.write_all(bunches.codes());
        bunches_in_packet_ += bunches.codes().size();
        channels_ = bunches.channels();
        bunches_.set_last_shape(bunches.last_shape());
    }

    /// Sends the packet that is being filled, unless it has no bunch.
    void end_packet();
    /// Sends a packet with no bunch that still wants an ack.
    void send_probe();
    void send_acks();

    /// So far in this tick, with the packet that is being filled.
    std::size_t bits() const { return bits_sent_ + packet_.size(); }
    std::size_t bunches() const { return bunches_sent_ + bunches_in_packet_; }

private:
    void begin_packet(bool has_payload);
    void finish_packet();
    void transmit(bool wants_ack);

    const PackContext& context_;
    Buffers& buffers_;
    BitWriter& packet_;
    BunchWriter& bunches_;
    NetTime now_;
    Authority::PacketSink sink_;
    std::size_t limit_ = client.max_packet_bytes * 8 - ChannelSequence::end_bits;
    unsigned channel_order_ = 0;
    std::size_t bunches_sent_ = 0;
    std::size_t bits_sent_ = 0;

    // Of the packet that is being filled.
    PacketNumber number_ = 0;
    std::size_t payload_start_ = 0;
    ChannelSequence channels_;
    std::size_t bunches_in_packet_ = 0;
};

}  // namespace sheaf::detail
