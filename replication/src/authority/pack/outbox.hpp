#pragma once

#include "authority/client_connection.hpp"

#include <sheaf/replication/detail/authority.hpp>
#include <sheaf/replication/detail/observer.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace sheaf::detail {

/// What one thread has packed. It waits here until the tick's thread hands it to the observers and the sink.
class Outbox {
public:
    /// Counts what has been added.
    std::size_t size() const { return items_.size(); }
    void add_packet(const ClientConnection& client, PacketNumber number, const BitWriter& packet,
                    std::size_t payload_start);
    void add_reliable_bunch(const ClientConnection& client, ChannelSlot channel) {
        items_.push_back({.client = &client, .reliable_bunch = channel});
    }

    /// Delivers those items in order.
    void deliver(std::size_t first, std::size_t end, const AuthorityObservers& observers,
                 Authority::PacketSink sink) const;
    void clear();

private:
    /// A packet, or the news of a reliable bunch.
    struct Item {
        const ClientConnection* client = nullptr;
        std::optional<ChannelSlot> reliable_bunch{};
        PacketNumber number = 0;
        std::size_t first_byte = 0;
        std::size_t bits = 0;
        std::size_t payload_start = 0;
    };

    std::vector<Item> items_;
    std::vector<std::uint8_t> bytes_;
};

}  // namespace sheaf::detail
