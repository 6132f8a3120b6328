#pragma once

#include "udp/packet_header.hpp"

#include <sheaf/net/detail/packet_seal.hpp>
#include <sheaf/net/export.hpp>
#include <sheaf/net/task_system.hpp>
#include <sheaf/os/os.hpp>

#include <enet/enet.h>

#include <memory>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// Collects game packets, and then encrypts and sends them in batches. Only the constructor allocates.
///
/// One thread encrypts a batch and sends it with one system call. All of a peer's packets go into the same batch, so
/// they leave in order however many threads there are.
class SHEAF_NET_API SendQueue {
public:
    /// `tasks` may be null, which means the calling thread. Otherwise it must outlive the queue.
    SendQueue(ENetSocket socket, TaskSystem* tasks);
    SendQueue(const SendQueue&) = delete;
    SendQueue& operator=(const SendQueue&) = delete;

    /// Copies a packet for the peer in `slot`. With a seal, it will be encrypted. If its batch is full, this flushes.
    void push(std::size_t slot, const ENetAddress& address, EnetPacketHeader header,
              std::span<const std::uint8_t> packet, const PacketSeal* seal);
    /// Returns once all has been handed to the system.
    void flush();

private:
    class Batch {
    public:
        Batch();

        [[nodiscard]] std::size_t size() const { return datagrams_.size(); }
        /// Returns the room for the new datagram's bytes.
        std::span<std::uint8_t> add(const ENetAddress& address, std::size_t bytes, const PacketSeal* seal);
        /// Leaves the batch empty.
        void seal_and_send(ENetSocket socket);

    private:
        std::unique_ptr<std::uint8_t[]> storage_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch every page
        std::size_t used_bytes_ = 0;
        std::vector<os::Datagram> datagrams_;
        std::vector<std::optional<PacketSeal>> seals_;  ///< One for each datagram.
    };

    ENetSocket socket_;
    TaskSystem* tasks_;
    std::vector<Batch> batches_;
    std::vector<Batch*> started_;  ///< The batches that are not empty.
};

}  // namespace sheaf::detail
