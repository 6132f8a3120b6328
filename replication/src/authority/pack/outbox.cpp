#include "authority/pack/outbox.hpp"

namespace sheaf::detail {

void Outbox::add_packet(const ClientConnection& client, PacketNumber number, const BitWriter& packet,
                        std::size_t payload_start) {
    items_.push_back({&client, std::nullopt, number, bytes_.size(), packet.size(), payload_start});
    bytes_.insert(bytes_.end(), packet.bytes().data(), packet.bytes().data() + packet.bytes().size());
}

void Outbox::deliver(std::size_t first, std::size_t end, const AuthorityObservers& observers,
                     Authority::PacketSink sink) const {
    for (const Item& item : std::span(items_).subspan(first, end - first)) {
        const ClientConnection& client = *item.client;
        if (item.reliable_bunch) {
            if (client.queues.find_bunch(*item.reliable_bunch) == nullptr) continue;
            for (AuthorityObserver* observer : observers) observer->on_reliable_bunch(client, *item.reliable_bunch);
            continue;
        }
        const std::span<const std::uint8_t> bytes =
            std::span(bytes_).subspan(item.first_byte, bytes_for_bits(item.bits));
        const BitView payload{bytes.data(), item.payload_start, item.bits - item.payload_start};
        for (AuthorityObserver* observer : observers)
            observer->on_packet_sent(client, {item.number, bytes.size(), payload});
        sink(client.player, bytes);
    }
}

void Outbox::clear() {
    items_.clear();
    bytes_.clear();
}

}  // namespace sheaf::detail
