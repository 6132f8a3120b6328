#pragma once

#include "proxy/apply/guid_table.hpp"
#include "reliable/fragmenter.hpp"
#include "reliable/in_flight.hpp"
#include "reliable/reliable_queue.hpp"
#include "values/blob.hpp"

#include <sheaf/net/detail/send_budget.hpp>
#include <sheaf/replication/detail/observer.hpp>
#include <sheaf/replication/detail/proxy.hpp>
#include <sheaf/replication/detail/rate_limit.hpp>

#include <deque>
#include <vector>

namespace sheaf::detail {

/// Sends a client's calls and acks. Its reliable calls are numbered, and the server runs them in that order.
class CallSender {
public:
    CallSender(const ProxyOptions& options, PacketStream& stream, ProxyObserver& observer)
        : options_(options),
          stream_(stream),
          observer_(observer),
          budget_(static_cast<double>(options.bytes_per_second)) {}

    /// An error is the reason for a refusal.
    Result<CallResult> queue(const Object& object, const Rpc& rpc, const void* arguments);
    void set_send_room(std::size_t bytes) { budget_.set_ceiling(bytes); }
    void send(NetTime now, Proxy::PacketSink sink);
    /// See `Proxy::send_last_calls`. Returns false if some did not fit.
    bool send_last_calls(NetTime now, Proxy::PacketSink sink);

    /// A reliable call in terms that outlast its class.
    struct NamedCall {
        std::string class_name;
        std::string rpc;
        std::string signature;
        BitString bits;
    };
    struct UnrunCalls {
        std::vector<NamedCall> calls;
        std::vector<std::uint64_t> request_ids;
    };
    /// What is queued from that id on.
    UnrunCalls name_calls_from(std::uint64_t first, const Engine& engine) const;
    /// For a new sender: queues those that the engine's classes still have, with the same parameters.
    void restart(std::uint64_t first, const std::vector<NamedCall>& calls, const Engine& engine);

    [[nodiscard]] PacketNumber next_packet() const { return stream_.next_number(); }
    /// The id that the next reliable call will get.
    [[nodiscard]] std::uint64_t next_id() const { return next_id_; }
    /// The id of the oldest reliable call that is not yet acked, or of the next one.
    std::uint64_t first_unacked_id() const { return next_id_ - reliable_.size(); }
    std::size_t queued_bytes() const { return load_.bytes; }
    bool is_settled() const { return reliable_.empty() && unreliable_.empty(); }

private:
    struct SentFragments {
        std::vector<std::pair<std::uint64_t, std::size_t>> ids_and_indices;
        void clear() { ids_and_indices.clear(); }
    };

    struct ReliableCall {
        Fragmenter fragments;
        std::uint64_t class_id = 0;  ///< Of its target.
    };

    std::size_t piece_capacity() const;
    void add_reliable(BitView bits, const Class& type);
    Fragmenter& reliable_call(std::uint64_t id) {
        return reliable_[static_cast<std::size_t>(id - first_unacked_id())].fragments;
    }
    /// Moves `first_unsent_id_` to the first call with an unsent fragment. Returns false if there is none.
    bool find_unsent_reliable();
    bool has_unsent() { return !unreliable_.empty() || find_unsent_reliable(); }
    void on_delivery(const SentFragments& sent, bool acked);

    /// Returns the packet's size.
    std::size_t send_packet(bool has_calls, NetTime now, Proxy::PacketSink sink);
    void fill_packet();
    /// Returns false if the piece does not fit.
    bool append(const CallPiece& piece);

    const ProxyOptions& options_;
    PacketStream& stream_;
    ProxyObserver& observer_;
    SendBudget budget_;
    RateLimit call_rate_ = call_rate_of_sender(options_.calls_per_second);
    RateLimit packet_rate_ = packet_rate_of_sender();

    /// A call leaves once it and all before it are acked, which bounds what the server must hold out of order.
    std::deque<ReliableCall> reliable_;
    std::uint64_t next_id_ = 0;
    std::uint64_t first_unsent_id_ = 0;
    QueueLoad load_;
    std::vector<BitString> unreliable_;
    InFlight<SentFragments> in_flight_;

    BlobEncoder encoder_;
    BitWriter packet_;
    BitWriter fragment_bits_;
    std::size_t spare_bytes_ = 0;  ///< Left free in each packet.
    std::vector<DeliveryStatus> statuses_;
};

}  // namespace sheaf::detail
