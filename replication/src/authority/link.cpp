#include "authority/link.hpp"

#include <algorithm>
#include <stdexcept>

namespace sheaf::detail {
namespace {

auto position_of_id(const std::vector<Link*>& links, std::uint32_t id) {
    return std::ranges::lower_bound(links, id, {}, [](const Link* link) { return link->connection.id(); });
}

}  // namespace

Link* Links::find(const Connection* connection) const {
    if (connection == nullptr) return nullptr;
    const auto found = position_of_id(in_order_, connection->id());
    return found != in_order_.end() && &(*found)->connection == connection ? *found : nullptr;
}

Link& Links::at(const Connection& connection) const {
    Link* link = find(&connection);
    if (link == nullptr) throw std::invalid_argument(connection.player_name() + " is not a remote connection");
    return *link;
}

Link& Links::add(Connection& connection, std::size_t max_packet_bytes, PacketNumber first_packet, double rate) {
    auto place = std::ranges::find(table_, nullptr, &std::unique_ptr<Link>::get);
    if (place == table_.end()) place = table_.emplace(place);
    const auto index = static_cast<LinkIndex>(place - table_.begin());
    *place = std::make_unique<Link>(connection, index, max_packet_bytes, first_packet, rate);
    in_order_.insert(position_of_id(in_order_, connection.id()), place->get());
    return **place;
}

void Links::remove(Link& link) {
    std::erase(in_order_, &link);
    table_[link.index].reset();
}

}  // namespace sheaf::detail
