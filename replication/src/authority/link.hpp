#pragma once

#include "authority/channel_table.hpp"
#include "reliable/refusal_log.hpp"
#include "reliable/reorder_buffer.hpp"
#include "reliable/sent_packets.hpp"

#include <sheaf/core/world/connection.hpp>
#include <sheaf/net/detail/packet_stream.hpp>
#include <sheaf/net/detail/send_budget.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// All that the authority keeps for one remote connection.
struct Link {
    Link(Connection& player, LinkIndex link_index, std::size_t packet_bytes, PacketNumber first_packet, double rate)
        : connection(player),
          index(link_index),
          max_packet_bytes(packet_bytes),
          stream(first_packet),
          budget(rate),
          channels(link_index) {}

    Connection& connection;
    LinkIndex index;
    std::size_t max_packet_bytes;

    PacketStream stream;
    SendBudget budget;
    SentPackets<SentPacket> sent;
    ChannelTable channels;

    std::map<std::uint64_t, Reassembler> incoming;
    std::uint64_t next_incoming = 0;
    std::size_t incoming_bytes = 0;
    RefusalLog refusals;

    /// Where distances are measured from. It trails the view target by a hair while that moves.
    std::optional<Vec3> viewpoint;
    std::optional<Vec3> last_target_location;

    bool is_in_world = false;  ///< Its client has loaded the current world.
    bool is_entering = false;  ///< Until the commit that opens its first view.
    bool needs_interest = false;
    bool is_paused = false;
    bool has_left = false;               ///< It was told goodbye, and is sent nothing more.
    NetTime last_away = NetTime::min();  ///< No ack is awaited from before then.
    std::optional<std::string> fault;

    bool takes_calls() const { return !fault && !has_left; }
    void fail(std::string reason) {
        if (!fault) fault = std::move(reason);
    }
};

/// The links by index. A removed link's index is used again.
class Links {
public:
    Link& operator[](LinkIndex index) const { return *table_[index]; }
    /// Oldest first.
    const std::vector<Link*>& all() const { return in_order_; }
    Link* find(const Connection* connection) const;
    /// Throws `std::invalid_argument` for a connection that was never added.
    Link& at(const Connection& connection) const;

    Link& add(Connection& connection, std::size_t max_packet_bytes, PacketNumber first_packet, double rate);
    void remove(Link& link);

private:
    std::ptrdiff_t position_of(const Connection& connection) const;

    std::vector<std::unique_ptr<Link>> table_;
    std::vector<Link*> in_order_;
    std::vector<std::uint32_t> ids_;  ///< Their connections', so that a search reads no link but the one that it finds.
};

}  // namespace sheaf::detail
