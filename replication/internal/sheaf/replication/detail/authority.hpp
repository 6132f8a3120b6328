#pragma once

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/world/connection.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/task_system.hpp>
#include <sheaf/replication/detail/refused_request.hpp>
#include <sheaf/replication/detail/world_guids.hpp>
#include <sheaf/replication/export.hpp>
#include <sheaf/replication/limits.hpp>
#include <sheaf/replication/work_counters.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sheaf::detail {

class AuthorityObserver;

struct AuthorityOptions {
    std::size_t bytes_per_second = std::size_t{1} << 20U;  ///< For each connection that sets no budget of its own.
    NetTime ack_timeout{10};                               ///< A connection that acks nothing for so long is at fault.
    std::uint64_t first_packet = 1;                        ///< The same on both sides. Tests start near a wrap.
    std::size_t calls_per_second = limits::calls_per_second;  ///< From each connection.
    TaskSystem* tasks = nullptr;  ///< Where packets are packed. Null means on the calling thread.
};

/// The server's half of replication. It has no socket and no clock. Each tick its host calls `receive` for each
/// packet, then `Engine::tick`, then `commit`, then `send`.
///
/// Create it before the engine's game starts. Destroy it before the engine, which then goes on without a network.
class SHEAF_REPLICATION_API Authority {
public:
    using PacketSink = FunctionRef<void(Connection&, std::span<const std::uint8_t>)>;

    Authority(Engine& engine, const AuthorityOptions& options);
    Authority(const Authority&) = delete;
    Authority& operator=(const Authority&) = delete;
    ~Authority();

    /// The observer must outlive the authority, or be detached first.
    void attach(AuthorityObserver& observer);
    void detach(AuthorityObserver& observer);

    /// For remote primary connections only. It is sent nothing of a world until `enter_world`.
    void add_connection(Connection& connection, std::size_t max_packet_bytes);
    /// Call it before the connection is logged out.
    void remove_connection(Connection& connection);
    /// Tells the observers that a remote secondary player has logged in, or is about to log out.
    void report_secondary(const Connection& player, bool has_joined);

    /// What a client needs to load the current world.
    WorldGuids world_guids();
    /// The client has loaded that world, counting from 1. It leaves again, with no further call, when the world closes.
    void enter_world(Connection& connection, std::uint32_t world);
    /// The world that a client should load after its own has closed: the oldest in which calls wait for it, else the
    /// current one. Nothing until it has acked the close of all its channels.
    std::optional<std::uint32_t> world_to_load(const Connection& connection) const;
    /// Whether the client must load or unload an added level of the world that it has.
    [[nodiscard]] bool has_level_changes(const Connection& connection);
    /// These two enclose a client's load. Only the channels of the levels that it lacks wait for it.
    [[nodiscard]] AddedLevels begin_level_changes(Connection& connection, std::uint32_t world);
    void finish_level_changes(Connection& connection);

    /// For a reload, once every replicated object has ended: forgets all records and channels, and detaches the
    /// observers. The objects that follow may bring their old GUIDs. Each connection is in no world, and its calls are
    /// neither run nor acked until `accept_calls_from`.
    void restart();
    [[nodiscard]] RestartPoint restart_point(const Connection& connection) const;
    /// The calls in the client's packets before that one are for the old classes.
    void accept_calls_from(Connection& connection, std::uint64_t first_packet);

    /// A paused connection is sent only acks, as when its client has yet to load a module.
    void set_paused(Connection& connection, bool paused);
    /// From now on, each send keeps to about so many bytes, whatever the connection's budget.
    void set_send_room(Connection& connection, std::size_t bytes);
    /// The tick number that packets carry from now on.
    void set_tick(std::uint64_t tick);
    /// From now on, calls from clients are refused.
    void ignore_calls();

    /// Starts to load what `receive` and `commit` read of each connection into the cache.
    void prefetch_connections() const;
    /// Runs the calls in the packet.
    void receive(Connection& connection, std::span<const std::uint8_t> packet, NetTime now);
    /// The connection's requests that will get no answer, since this was last called. Its client must be told.
    std::vector<RefusedRequest> take_refused_requests(const Connection& connection);
    /// Applies acks, frees destroyed objects, gives each changed actor a new version, and updates who sees what.
    void commit(NetTime now);
    /// Call it right after `commit`.
    void send(NetTime now, PacketSink sink);

    bool has_unacked_calls(const Connection& connection) const;
    /// Call it right after `commit`, before a goodbye. It sends the connection's unacked reliable calls with the state
    /// that they need, whatever the budget, but none for a world that the client has yet to load. The sink must deliver
    /// these packets reliably and in order. Returns their size, which exceeds `max_bytes` by one packet at most.
    std::size_t send_last_calls(Connection& connection, NetTime now, std::size_t max_bytes, PacketSink sink);
    /// From now on, calls to the connection are refused.
    void close(Connection& connection);

    /// Why the connection must be dropped: it broke the protocol, stopped acking, or needs more than a limit allows.
    const std::optional<std::string>& fault(const Connection& connection) const;
    /// Whether the client has acked all that it could see on entering the world.
    bool has_first_view(const Connection& connection) const;
    /// Whether the client is in the world and has acked everything that was committed.
    bool is_settled(const Connection& connection) const;

    /// Every replicated object, by rising GUID.
    std::vector<const Object*> objects() const;
    /// What the client should hold on open channels, by rising GUID.
    std::vector<NetGuid> view_of(const Connection& connection) const;
    const WorkCounters& counters() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace sheaf::detail
