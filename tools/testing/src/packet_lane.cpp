#include <sheaf/testing/detail/memory_network.hpp>
#include <sheaf/testing/packet_lane.hpp>

namespace sheaf::testing {

void PacketLane::hold(bool holding) {
    lane_.hold(holding);
}

const std::vector<PacketLane::Bytes>& PacketLane::held() const {
    return lane_.held();
}

void PacketLane::drop(std::size_t index) {
    lane_.drop(index);
}

void PacketLane::deliver(std::size_t index) {
    lane_.deliver(index);
}

void PacketLane::deliver_copy(std::size_t index) {
    lane_.deliver_copy(index);
}

void PacketLane::replace(std::size_t index, Bytes bytes) {
    lane_.replace(index, std::move(bytes));
}

void PacketLane::release_all() {
    lane_.release_all();
}

void PacketLane::drop_next(std::size_t count) {
    lane_.drop_next(count);
}

void PacketLane::tap(Tap observer) {
    lane_.tap(std::move(observer));
}

}  // namespace sheaf::testing
