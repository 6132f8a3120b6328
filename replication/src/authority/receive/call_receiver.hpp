#pragma once

#include "authority/client_connection.hpp"
#include "authority/interest/call_router.hpp"
#include "authority/interest/interest.hpp"
#include "authority/interest/tie_list.hpp"
#include "wire/server_call_codec.hpp"

#include <sheaf/replication/detail/rate_limit.hpp>
#include <sheaf/replication/detail/refused_request.hpp>
#include <sheaf/replication/detail/world_guids.hpp>
#include <sheaf/replication/export.hpp>

#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Reads a client's packets, and runs the calls in them that the client may make.
class SHEAF_REPLICATION_API CallReceiver {
public:
    CallReceiver(const Engine& engine, PackageMap& package_map, const Interest& interest, CallRouter& router,
                 TieList& ties, const AuthorityObservers& observers)
        : engine_(engine),
          package_map_(package_map),
          interest_(interest),
          router_(router),
          ties_(ties),
          observers_(observers) {}

    void add_connection(const ClientConnection& client, std::size_t calls_per_second);
    void remove_connection(const ClientConnection& client) { callers_[client.index].reset(); }
    void receive(ClientConnection& client, std::span<const std::uint8_t> packet, NetTime now);
    void ignore_from_now_on() { is_ignoring_ = true; }

    // See `Authority::restart`.
    [[nodiscard]] std::uint64_t next_call(const ClientConnection& client) const {
        return callers_[client.index]->next_id;
    }
    void restart(const ClientConnection& client, std::uint64_t first_call);
    [[nodiscard]] RestartPoint restart_point(const ClientConnection& client) const {
        return callers_[client.index]->restart;
    }
    void accept_from(const ClientConnection& client, PacketNumber first) {
        callers_[client.index]->first_packet = first;
    }
    /// The requests that were refused since the last call, and that no channel can answer.
    [[nodiscard]] std::vector<RefusedRequest> take_refused_requests(const ClientConnection& client) {
        return std::exchange(callers_[client.index]->refused_requests, {});
    }

private:
    struct Caller {
        RateLimit rate;
        /// By id, the reliable calls that are incomplete or wait for an earlier one.
        std::map<std::uint64_t, Reassembler> waiting{};
        std::size_t waiting_bytes = 0;
        std::uint64_t next_id = 0;
        std::vector<RefusedRequest> refused_requests{};
        PacketNumber first_packet = 0;
        RestartPoint restart{};
    };
    struct ReadyCall {
        BitString bits;
        PieceView piece;                    ///< Its bits are empty unless the call is one piece of this packet.
        std::optional<std::uint64_t> id{};  ///< Only a reliable call has one.
    };

    /// Appends the calls that the piece makes ready. Returns whether it is the whole of the first.
    Result<bool> take_piece(Caller& caller, const CallPiece& piece, PacketNumber packet, std::vector<ReadyCall>& ready);
    void run(ClientConnection& client, const ReadyCall& ready);
    /// Runs a request and queues its answer. Gives whether the validator accepted it.
    bool run_request(ClientConnection& client, Object& target, const Rpc& rpc, const void* arguments, std::uint64_t id,
                     const CallRouter::AnswerPlace& place);
    Result<> check_rights(const ClientConnection& client, const Object& target, const Rpc& rpc) const;
    /// It only looks up, so a client can create nothing.
    Object* find(const ObjectName& name) const;
    /// An object that the client cannot see is treated as one that does not exist.
    NetGuid guid_for_argument(const ObjectName& name, const ClientConnection& client) const;

    const Engine& engine_;
    PackageMap& package_map_;
    const Interest& interest_;
    CallRouter& router_;
    TieList& ties_;
    const AuthorityObservers& observers_;
    std::vector<std::optional<Caller>> callers_;  ///< By connection index.
    bool is_ignoring_ = false;
};

}  // namespace sheaf::detail
