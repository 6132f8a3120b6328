#include "transport/memory_link.hpp"

#include "transport/transport_rules.hpp"

#include <stdexcept>
#include <string>
#include <utility>

namespace sheaf::detail {

void MemoryLane::drop(std::size_t index) {
    check_index(index);
    held_.erase(held_.begin() + static_cast<std::ptrdiff_t>(index));
}

void MemoryLane::deliver(std::size_t index) {
    deliver_copy(index);
    drop(index);
}

void MemoryLane::deliver_copy(std::size_t index) {
    check_index(index);
    post(TransportEvent::Kind::packet, held_[index]);
}

void MemoryLane::replace(std::size_t index, Bytes bytes) {
    check_index(index);
    held_[index] = std::move(bytes);
}

void MemoryLane::release_all() {
    for (Bytes& bytes : held_) post(TransportEvent::Kind::packet, std::move(bytes));
    held_.clear();
    holding_ = false;
}

void MemoryLane::send_packet(std::span<const std::uint8_t> bytes) {
    if (tap_) tap_(bytes);
    if (to_drop_ > 0) {
        --to_drop_;
    } else if (holding_) {
        held_.emplace_back(bytes.begin(), bytes.end());
    } else {
        post(TransportEvent::Kind::packet, {bytes.begin(), bytes.end()});
    }
}

void MemoryLane::post(TransportEvent::Kind kind, Bytes bytes) const {
    const std::shared_ptr<MemoryEndpoint> destination = destination_.lock();
    if (!destination) return;
    TransportEvent event{.kind = kind, .peer = sender_};
    if (kind == TransportEvent::Kind::disconnected) event.reason = closed_by_peer_reason;
    destination->inbox.push_back({.event = std::move(event), .bytes = std::move(bytes)});
}

void MemoryLane::check_index(std::size_t index) const {
    if (index < held_.size()) return;
    throw std::out_of_range("MemoryLane: no packet " + std::to_string(index) + " among the " +
                            std::to_string(held_.size()) + " held");
}

void MemoryLink::join(const std::shared_ptr<MemoryLink>& link, const std::shared_ptr<MemoryEndpoint>& server,
                      const std::shared_ptr<MemoryEndpoint>& client, PeerId id) {
    const auto attach = [&](MemoryLane& lane, const std::shared_ptr<MemoryEndpoint>& destination, PeerId sender) {
        lane.destination_ = destination;
        lane.sender_ = sender;
        destination->peers[sender] = link;
        lane.post(TransportEvent::Kind::connected, {});
    };
    link->id = client->own_id = id;
    attach(link->to_server, server, id);
    attach(link->to_client, client, server_peer);
}

void MemoryLink::send(MemoryLane& lane, TransportEvent::Kind kind, std::span<const std::uint8_t> bytes) {
    if (kind == TransportEvent::Kind::packet) {
        lane.send_packet(bytes);
    } else {
        lane.post(kind, {bytes.begin(), bytes.end()});
    }
}

void MemoryLink::sever() {
    to_client.destination_.reset();
    to_server.destination_.reset();
}

}  // namespace sheaf::detail
