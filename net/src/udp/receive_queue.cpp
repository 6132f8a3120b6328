#include "udp/receive_queue.hpp"

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

/// Most of what a server receives is this short. So each datagram's first bytes, its *head*, go into one dense array,
/// and only a longer one touches its own page, where room is left to put the head in front of the rest.
constexpr std::size_t head_bytes = 128;
/// ENet copies every command as if it were of the largest kind, and so reads past the end of a datagram.
constexpr std::size_t overread_bytes = sizeof(ENetProtocol);

}  // namespace

ReceiveQueue::ReceiveQueue(std::size_t capacity)
    // NOLINTNEXTLINE(modernize-avoid-c-arrays)
    : storage_(std::make_unique_for_overwrite<std::uint8_t[]>((capacity * (head_bytes + max_datagram_bytes)) +
                                                              overread_bytes)),
      buffers_(capacity) {
    assert(capacity >= 1 && capacity <= os::max_socket_batch);
    for (std::size_t index = 0; index < capacity; ++index) {
        const std::span whole(&storage_[(capacity * head_bytes) + (index * max_datagram_bytes)], max_datagram_bytes);
        buffers_[index].parts = {std::span(&storage_[index * head_bytes], head_bytes), whole.subspan(head_bytes)};
    }
}

bool ReceiveQueue::refill(ENetSocket socket) {
    assert(empty());
    next_ = 0;
    count_ = os::receive_datagrams(socket, buffers_);
    return count_ == buffers_.size();
}

void ReceiveQueue::refill(const os::Datagram& datagram) {
    assert(empty() && datagram.bytes.size() <= max_datagram_bytes);
    os::ReceiveBuffer& buffer = buffers_.front();
    buffer.sender = datagram.address;
    buffer.size = datagram.bytes.size();
    const std::size_t head = std::min(buffer.size, head_bytes);
    std::ranges::copy(datagram.bytes.first(head), buffer.parts[0].begin());
    std::ranges::copy(datagram.bytes.subspan(head), buffer.parts[1].begin());
    next_ = 0;
    count_ = 1;
}

std::optional<os::Datagram> ReceiveQueue::pop() {
    if (empty()) return std::nullopt;
    const os::ReceiveBuffer& buffer = buffers_[next_++];
    const auto& [head, rest] = buffer.parts;
    if (buffer.size <= head_bytes) return os::Datagram{buffer.sender, head.first(buffer.size)};
    const std::span whole(rest.data() - head_bytes, buffer.size);
    std::ranges::copy(head, whole.begin());
    return os::Datagram{buffer.sender, whole};
}

}  // namespace sheaf::detail
