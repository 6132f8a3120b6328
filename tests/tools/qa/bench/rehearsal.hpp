#pragma once

#include "metered_transport.hpp"
#include "scene/stage.hpp"

#include <sheaf/client/client.hpp>
#include <sheaf/testing/detail/memory_network.hpp>

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::bench {

/// What a stretch of ticks cost.
struct Cost {
    WorkCounters work;
    /// From the server to all clients, with the encryption and ENet's framing.
    std::uint64_t datagrams = 0;
    std::uint64_t bytes = 0;
    std::uint64_t updates = 0;
    std::uint64_t server_allocations = 0;
    std::uint64_t client_allocations = 0;

    double bytes_per_update() const { return static_cast<double>(bytes) / static_cast<double>(updates); }
};

/// A scene of sheaf-bench, encrypted, over a network in memory and on virtual time, so that every count is exact.
class Rehearsal {
public:
    /// Lets all clients join.
    explicit Rehearsal(const Scene& scene, const LinkSpec& link = {});

    const Cost& join_cost() const { return join_cost_; }
    Cost play(std::uint32_t ticks);
    /// Ticks without moves.
    Cost rest(std::uint32_t ticks);
    /// Rests until everything is acked.
    Cost settle();

    Server& server() { return *server_; }
    const Stage& stage() const { return *stage_; }
    World& world_of(std::uint32_t client) { return *clients_.at(client).world(); }
    /// Settles, and gives what is wrong with the clients' states. Empty if they are exact.
    std::string find_fault();

private:
    detail::HostWiring wire(std::unique_ptr<detail::Transport> transport, bool is_server);
    void step(bool moves);
    void set_paused(bool is_paused);
    Cost take_cost();

    Scene scene_;
    LinkSpec link_;
    std::uint64_t steps_ = 0;
    WireTally server_wire_;
    WireTally client_wire_;
    Cost cost_;
    Cost join_cost_;
    WorkCounters work_taken_;
    detail::MemoryNetwork network_;
    std::optional<Server> server_;
    std::optional<Stage> stage_;
    std::deque<Client> clients_;
    std::vector<ScopedSubscription> starts_;
};

/// The cost of 60 ticks after a warm-up. Throws unless the clients then reach the exact state.
Cost steady_cost(const Scene& scene, const LinkSpec& link = {});

/// No count for one client depends on how many others there are, so a few are enough.
Scene with_clients(std::string_view name, std::uint32_t clients);

/// A tenth of `royale`'s actors and the same movers, for a test that must be quick in any build.
inline constexpr Scene small_royale{"royale", 5'000, 4, 2'000, true};
/// 100 ms there and back, and 5% lost each way.
inline constexpr LinkSpec poor_link{.loss = 0.05, .delay = Seconds(0.05)};

}  // namespace sheaf::bench
