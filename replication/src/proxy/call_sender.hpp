#pragma once

#include "proxy/guid_table.hpp"
#include "reliable/call_rates.hpp"
#include "reliable/fragmenter.hpp"
#include "reliable/send_queue.hpp"
#include "reliable/sent_packets.hpp"
#include "values/blob.hpp"
#include "wire/bunch_codec.hpp"

#include <deque>

#include <sheaf/net/detail/packet_stream.hpp>
#include <sheaf/net/detail/send_budget.hpp>
#include <sheaf/replication/detail/proxy.hpp>

#include <memory>
#include <vector>

namespace sheaf::detail {

/// Sends a client's calls and acks. Its reliable calls form one ordered stream, cut into pieces that fit a packet.
class CallSender {
public:
    using PacketSink = FunctionRef<void(std::span<const std::uint8_t>)>;

    CallSender(const ProxyOptions& options, PacketStream& stream)
        : options_(options), stream_(stream), budget_(static_cast<double>(options.bytes_per_second)) {}

    /// On a refusal, `refusal` says why.
    CallResult queue(const Object& object, const Rpc& rpc, const void* arguments, const char*& refusal);
    void send(std::uint64_t tick, NetTime now, PacketSink sink);
    /// See `Proxy::send_last_calls`. False if some did not fit.
    bool send_last_calls(std::uint64_t tick, NetTime now, PacketSink sink);

    std::size_t queued_bytes() const { return load_.bytes; }
    bool is_settled() const { return reliable_.empty() && unreliable_.empty(); }

private:
    struct Piece {
        BitString bits;
        std::shared_ptr<TracedBunch> traced{};
    };
    struct ReliableCall {
        Fragmenter fragments;
        std::shared_ptr<TracedBunch> traced{};
    };
    struct SentPieces {
        std::vector<std::pair<std::uint64_t, std::size_t>> fragments;
        void clear() { fragments.clear(); }
    };

    Fragmenter& call_with(std::uint64_t id) { return reliable_[id - (next_id_ - reliable_.size())].fragments; }
    bool has_unsent_reliable();
    void on_delivery(const SentPieces& pieces, bool acked);
    std::size_t piece_capacity() const;
    std::shared_ptr<TracedBunch> describe(const Object& object, const Call& call, std::size_t bits) const;
    /// Gives its size.
    std::size_t send_packet(bool has_calls, std::uint64_t tick, NetTime now, PacketSink sink);
    void fill_packet(PacketNumber number, std::uint64_t tick);
    bool append(const CallPiece& piece, const TracedBunch* described, PacketNumber number, std::uint64_t tick);

    const ProxyOptions& options_;
    PacketStream& stream_;
    SendBudget budget_;
    RateLimit call_rate_ = call_rate_of_sender(options_.calls_per_second);
    RateLimit packet_rate_ = packet_rate_of_sender();
    std::deque<ReliableCall> reliable_;
    std::uint64_t next_id_ = 0;
    std::uint64_t first_unsent_ = 0;
    BitWriter fragment_bits_;
    std::vector<Piece> unreliable_;
    QueueLoad load_;
    SentPackets<SentPieces> sent_;
    BlobEncoder encoder_;
    BitWriter packet_;
    std::size_t spare_bytes_ = 0;  ///< Left free in each packet.
    std::vector<DeliveryStatus> fates_;
};

}  // namespace sheaf::detail
