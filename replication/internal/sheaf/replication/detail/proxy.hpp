#pragma once

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/world/connection.hpp>
#include <sheaf/core/world/level.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/replication/detail/world_guids.hpp>
#include <sheaf/replication/export.hpp>
#include <sheaf/replication/limits.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sheaf::detail {

class ProxyObserver;

struct ProxyOptions {
    std::uint32_t connection_id = 0;  ///< As the server numbers it.
    std::size_t max_packet_bytes = 0;
    std::size_t bytes_per_second = std::size_t{256} << 10U;
    std::size_t calls_per_second = limits::calls_per_second;
    std::size_t max_objects = limits::known_objects;
    std::uint64_t first_packet = 1;
    ProxyObserver* observer = nullptr;  ///< It must outlive the proxy.
};

/// A client's half of replication. It has no socket and no clock. Each tick its host calls `receive` for each
/// packet, then `Engine::tick`, then `send`.
///
/// Create it before the engine's game starts. Destroy it before the engine, which then goes on without a network.
class SHEAF_REPLICATION_API Proxy {
public:
    using PacketSink = FunctionRef<void(std::span<const std::uint8_t>)>;

    Proxy(Engine& engine, const ProxyOptions& options);
    Proxy(const Proxy&) = delete;
    Proxy& operator=(const Proxy&) = delete;
    ~Proxy();

    /// Call it just before `Engine::open_level`, with the server's GUIDs for the world that this will open.
    void expect_world(const WorldGuids& guids);
    /// Call it just after `Engine::open_level`.
    void enter_world();

    /// Call `enter_world` after any of these three. `forget_levels` takes levels whose objects have been freed.
    [[nodiscard]] Result<void> add_level(const AddedLevel& level, const LevelDescription& description);
    void remove_level(Level& level, bool is_gone);
    void forget_levels(const std::vector<NetGuid>& removed);

    /// For a reload, while the old classes exist: keeps the reliable calls that the server has yet to run, fails the
    /// requests, and refuses further calls.
    void begin_restart(const RestartPoint& point);
    /// Once every replicated object has ended and the new classes exist: starts afresh, as for a first world, and
    /// queues those calls again. Gives the number of the first packet that is for the new classes. The observer is
    /// attached again.
    std::uint64_t finish_restart();

    /// Applies the packet and runs its callbacks.
    void receive(std::span<const std::uint8_t> packet, NetTime now);
    /// Runs the calls and ends that wait for the view time. Call it when the engine does not tick.
    void run_waiting_events();
    /// From now on, each send keeps to about so many bytes, whatever the budget.
    void set_send_room(std::size_t bytes);
    void send(NetTime now, PacketSink sink);
    /// Before a goodbye: sends every reliable call that is not yet acked, whatever the budget. The sink must deliver
    /// these packets reliably and in order.
    void send_last_calls(NetTime now, PacketSink sink);
    /// The id that the next reliable call will get.
    [[nodiscard]] std::uint64_t next_call() const;
    /// Whether the server has acked every reliable call with a lower id.
    [[nodiscard]] bool has_acked_calls_before(std::uint64_t id) const;
    /// From now on calls are refused.
    void close();

    /// Why the connection must be dropped: the server sent what this client cannot make sense of.
    const std::optional<std::string>& fault() const;
    /// The newest tick that a packet has carried.
    std::uint64_t server_tick() const;
    ConnectionStats stats() const;
    /// See `WorkCounters::references_visited`.
    std::uint64_t references_visited() const;
    /// Whether the server has acked every reliable call, and answered every request.
    bool is_settled() const;

    /// The objects on open channels, by rising GUID.
    std::vector<const Object*> objects() const;
    /// Whether the server shows this client that property of one of `objects`.
    bool may_see(const Object& object, std::size_t property_index) const;

private:
    class Driver;
    std::unique_ptr<Driver> driver_;
};

}  // namespace sheaf::detail
