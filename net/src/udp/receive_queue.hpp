#pragma once

#include <enet/enet.h>
#include <sheaf/net/export.hpp>
#include <sheaf/os/os.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// One batch of datagrams that have been read from a socket. Only the constructor allocates.
class SHEAF_NET_API ReceiveQueue {
public:
    /// A longer datagram is given as an empty one.
    static constexpr std::size_t max_datagram_bytes = ENET_PROTOCOL_MAXIMUM_MTU;

    /// `capacity` is from 1 to `os::max_socket_batch`.
    explicit ReceiveQueue(std::size_t capacity);

    /// Reads a batch into the empty queue. Returns whether it was a full one, so that the socket may hold more.
    bool refill(ENetSocket socket);
    /// Copies a datagram that was read elsewhere into the empty queue.
    void refill(const os::Datagram& datagram);

    /// The oldest datagram. Its bytes may be changed, and stay valid until the next refill.
    [[nodiscard]] std::optional<os::Datagram> pop();
    [[nodiscard]] bool empty() const { return next_ == count_; }

private:
    std::unique_ptr<std::uint8_t[]> storage_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch every page
    std::vector<os::ReceiveBuffer> buffers_;
    std::size_t next_ = 0;
    std::size_t count_ = 0;
};

}  // namespace sheaf::detail
