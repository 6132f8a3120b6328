#include "authority/link.hpp"

#include <algorithm>
#include <stdexcept>

namespace sheaf::detail {

std::ptrdiff_t Links::position_of(const Connection& connection) const {
    return std::ranges::lower_bound(ids_, connection.id()) - ids_.begin();
}

Link* Links::find(const Connection* connection) const {
    if (connection == nullptr) return nullptr;
    const auto found = in_order_.begin() + position_of(*connection);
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
    const std::ptrdiff_t position = position_of(connection);
    in_order_.insert(in_order_.begin() + position, place->get());
    ids_.insert(ids_.begin() + position, connection.id());
    return **place;
}

void Links::remove(Link& link) {
    std::erase(in_order_, &link);
    std::erase(ids_, link.connection.id());
    table_[link.index].reset();
}

}  // namespace sheaf::detail
