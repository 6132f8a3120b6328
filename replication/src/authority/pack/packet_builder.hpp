#pragma once

#include "authority/client_connection.hpp"
#include "authority/encode/bunch_list.hpp"
#include "authority/pack/bunch_writer.hpp"
#include "authority/pack/outbox.hpp"

#include <sheaf/replication/work_counters.hpp>

namespace sheaf::detail {

/// Fills one connection's packets of one tick with bunches, and puts each into the outbox when it is full.
class PacketBuilder {
public:
    /// What a thread uses for one connection after another.
    struct Tools {
        const std::uint64_t& tick;
        WorkCounters& counters;
        BunchWriter& bunches;
        Outbox& outbox;
        BitWriter packet{};
    };

    PacketBuilder(Tools& tools, ClientConnection& connection, NetTime now)
        : client(connection), tools_(tools), packet_(tools.packet), now_(now) {}

    ClientConnection& client;

    /// Keeps its packets that much below the largest size. A fragment still fits, since headers never take all the
    /// room that is reserved for them.
    void leave_spare(std::size_t bytes) { limit_ -= bytes * 8; }
    /// The `ChannelSequence` order of the packets that begin from now on.
    void set_channel_order(unsigned order) { channel_order_ = order; }

    /// `write(out, room)` appends a bunch if it fits. Returns false if it does not fit even into an empty packet.
    bool append(ChannelId channel, FunctionRef<bool(BitWriter&, std::size_t)> write);
    /// The bunch must fit into an empty packet.
    void append(ChannelId channel, const ReadyBunch& bunch);
    /// Appends all its bunches, and notes their actors in the packets' records.
    void append(const Run& run);
    /// Ends the packet unless that many more bits fit into it.
    void make_room(std::size_t bits) {
        if (packet_.size() + bits > limit_) end_packet();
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

    Tools& tools_;
    BitWriter& packet_;
    NetTime now_;
    std::size_t limit_ = client.max_packet_bytes * 8 - ChannelSequence::end_bits;
    unsigned channel_order_ = 0;
    std::size_t bunches_sent_ = 0;
    std::size_t bits_sent_ = 0;

    // Of the packet that is being filled.
    PacketNumber number_ = 0;
    std::size_t payload_start_ = 0;
    ChannelSequence channels_;
    std::size_t bunches_in_packet_ = 0;
    BunchKey last_key_ = 0;  ///< Of its last bunch.
};

}  // namespace sheaf::detail
