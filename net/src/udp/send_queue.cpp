#include "udp/send_queue.hpp"

#include <sheaf/net/detail/parallel.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

constexpr std::size_t batch_storage_bytes = os::max_socket_batch * (EnetPacketHeader::size + largest_packet_limit);
/// Enough to hold a packet for each of the most peers, so that the workers are usually woken once a tick.
constexpr std::size_t batches_for_workers = 64;
/// Neighbouring slots share a batch, since a task for fewer packets would cost more than it saves.
constexpr std::size_t neighbours_in_batch = 16;

}  // namespace

SendQueue::SendQueue(ENetSocket socket, TaskSystem* tasks)
    : socket_(socket), tasks_(tasks), batches_(worker_count(tasks) > 1 ? batches_for_workers : 1) {
    started_.reserve(batches_.size());
}

void SendQueue::push(std::size_t slot, const ENetAddress& address, EnetPacketHeader header,
                     std::span<const std::uint8_t> packet, const PacketSeal* seal) {
    Batch& batch = batches_[slot / neighbours_in_batch % batches_.size()];
    if (batch.size() == os::max_socket_batch) flush();
    if (batch.size() == 0) started_.push_back(&batch);

    const std::size_t overhead = EnetPacketHeader::size + (seal != nullptr ? PacketSeal::overhead : 0);
    const std::span<std::uint8_t> datagram = batch.add(address, overhead + packet.size(), seal);
    header.write(datagram);
    if (seal != nullptr) {
        PacketSeal::place(packet, datagram.subspan(EnetPacketHeader::size));
    } else {
        std::copy_n(packet.data(), packet.size(), datagram.data() + EnetPacketHeader::size);
    }
}

void SendQueue::flush() {
    if (started_.empty()) return;
    parallel_for(tasks_, started_.size(), 1, [&](std::size_t /*worker*/, std::size_t index, std::size_t /*end*/) {
        started_[index]->seal_and_send(socket_);
    });
    started_.clear();
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
SendQueue::Batch::Batch() : storage_(std::make_unique_for_overwrite<std::uint8_t[]>(batch_storage_bytes)) {
    datagrams_.reserve(os::max_socket_batch);
    seals_.reserve(os::max_socket_batch);
}

std::span<std::uint8_t> SendQueue::Batch::add(const ENetAddress& address, std::size_t bytes, const PacketSeal* seal) {
    assert(size() < os::max_socket_batch && bytes <= EnetPacketHeader::size + largest_packet_limit);
    datagrams_.push_back({{address.host, address.port}, {&storage_[used_bytes_], bytes}});
    used_bytes_ += bytes;
    if (seal != nullptr) {
        seals_.emplace_back(*seal);
    } else {
        seals_.emplace_back();
    }
    return datagrams_.back().bytes;
}

void SendQueue::Batch::seal_and_send(ENetSocket socket) {
    for (std::size_t index = 0; index < size(); ++index) {
        if (const std::optional<PacketSeal>& seal = seals_[index])
            seal->apply(datagrams_[index].bytes.subspan(EnetPacketHeader::size));
    }
    os::send_datagrams(socket, datagrams_);
    datagrams_.clear();
    seals_.clear();
    used_bytes_ = 0;
}

}  // namespace sheaf::detail
