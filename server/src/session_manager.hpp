#pragma once

#include "client_session.hpp"

#include <sheaf/net/detail/id_map.hpp>
#include <sheaf/net/detail/token_validator.hpp>
#include <sheaf/server/server_stats.hpp>

#include <functional>
#include <memory>

namespace sheaf::detail {

inline constexpr const char* match_over_reason = "the match is over";

/// Owns the sessions of the remote clients. It routes transport events to them, and decides who is admitted and who
/// is dropped.
class SessionManager {
public:
    /// `options` must hold a key. `listener` is a layer of the loop's transport, and null in a standalone game.
    SessionManager(const ServerOptions& options, HostLoop& loop, ResumableListener* listener, GameInstance& game,
                   Authority& authority);

    // One tick's steps, in order.
    /// Starts to load into the cache what the other steps read of each client.
    void prefetch_clients() const;
    void handle(const TransportEvent& event);
    void handle(const PresenceChange& change);
    /// Drops the clients that are kicked, at fault or late, so that the commit includes their logouts.
    void before_commit();
    void send_packets();
    void send_control_messages();

    /// These two enclose `ModuleReload::tear_down` and `Authority::restart`. Clients get their unacked calls first.
    void before_reload();
    void after_reload(const ModuleDefinition& module, bool has_new_code);
    /// See `SyncSource::take_rebuilt_module`.
    std::optional<ModuleDefinition> take_rebuilt_module() { return syncs_.take_rebuilt_module(); }

    /// The match is finishing: nobody may join any more, and `finish_timeout` starts.
    void begin_finish();
    /// Whether the finish has waited for as long as it may.
    bool is_finish_overdue() const { return finish_ && context_.loop.now() >= finish_->deadline; }
    /// Fails if a player timed out or was at fault during the finish, and so missed the end.
    Result<void> check_finish() const { return finish_ ? finish_->result : Result<void>(); }
    /// A client that has yet to join or to ack something, or null.
    const ClientSession* find_unsettled() const;
    /// The players stay logged in, so that the world stays as it is.
    void say_goodbye_to_all(const Goodbye& goodbye);
    void log_out_all();

    std::size_t joined_count() const { return by_connection_.size(); }
    std::size_t joining_count() const { return sessions_.size() - joined_count(); }
    /// The players who share the link of a client that has joined.
    [[nodiscard]] std::size_t secondary_count() const;
    /// Fails if a player or a joining client has the name.
    Result<void> check_name_is_free(const std::string& name) const;
    /// Fails if a link with so many secondary players may have no more.
    [[nodiscard]] Result<void> check_room_on_link(std::size_t secondaries) const;
    /// That of the player's link. Null for a local player.
    const ClientSession* find(const Connection& connection) const;
    /// Fills in the figures on clients and their traffic.
    ServerStats stats() const;

    /// Called with the identity and the name of a client that is admitted, and has yet to load and to log in.
    std::function<void(std::string_view, std::string_view)> on_welcome;

private:
    using State = ClientSession::State;

    struct Finish {
        NetTime began_at;
        NetTime deadline;
        Result<void> result{};
    };

    struct Admission {
        Result<std::string> identity;  ///< The error is the reason for a refusal.
        std::uint64_t ServerStats::Refusals::* cause = nullptr;
    };

    // Any of these may free the session, so callers must not use it afterwards.
    void handle_message(ClientSession& session, std::span<const std::uint8_t> bytes);
    void handle_hello(ClientSession& session, const Hello& hello);
    void handle_sync_reply(ClientSession& session, const SyncReply& reply);
    /// Extends the deadlines that an away client cannot meet, and drops it once a finish can wait no longer.
    void wait_for_resume(ClientSession& session);
    void drop_if_due(ClientSession& session);
    void refuse(ClientSession& session, std::uint64_t& counter, const std::string& reason);
    void drop(ClientSession& session, const Goodbye& goodbye);
    /// `is_lost` means a time-out or a fault, as opposed to an orderly departure.
    void remove(ClientSession& session, const std::string& what_happened, bool is_lost);

    /// The checks that every remote player passes before the game is asked. It spends the token of one who passes.
    Admission admit(const ClientSession& session, const std::string& name, const std::string& join_token,
                    const KeyValues& login_options);
    /// A client that restarts cannot resume. With a token for the same identity it replaces its away player instead.
    void drop_previous_player(const ClientSession& newcomer, const std::string& name, const std::string& identity);
    void handle_player_login(ClientSession& session, const PlayerLogin& login);
    void handle_player_left(ClientSession& session, std::uint32_t number) const;
    void decide_secondary_login(ClientSession& session, const PlayerLogin& login);
    void refuse_secondary(const ClientSession& session, const PlayerLogin& login, const std::string& reason) const;
    /// Resends the chosen players' unacked reliable calls ahead of a goodbye. Later calls to them are refused.
    void send_last_calls(FunctionRef<bool(const Connection&)> is_chosen, bool also_if_away = false);
    /// Losing such a player does not make the finish a failure.
    bool was_away_before_finish(const ClientSession& session) const;
    void log_out(Connection& connection);
    /// `visit` may drop the session that it is given.
    void for_each_session(FunctionRef<void(ClientSession&)> visit);

    SyncSource syncs_;
    SessionContext context_;
    std::optional<TokenValidator> tokens_;  ///< Set if the server requires join tokens.
    /// By peer. A session keeps its address, since another may be dropped while it is in use.
    IdMap<std::unique_ptr<ClientSession>> sessions_;
    IdMap<PeerId> by_connection_;  ///< The sessions that are logged in, by the id of their `Connection`.
    ServerStats totals_;           ///< Its traffic is that of departed players.
    std::optional<Finish> finish_;
};

}  // namespace sheaf::detail
