#pragma once

#include "scene/scene.hpp"

#include <sheaf/net/link_spec.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace sheaf::bench {

/// The socket buffer size that Sheaf requests, so that no burst is lost.
inline constexpr int socket_buffer_bytes = 4 << 20;

/// What to run.
struct Plan {
    Scene scene;
    std::uint32_t warm_up_ticks = 60;
    std::uint32_t ticks = 150;
    std::uint32_t repeats = 1;
    /// For each direction, in place of the scene's links.
    std::optional<LinkSpec> link{};
    std::uint32_t threads = 1;
    /// Whether the server and the clients take turns, so that the server has every core to itself during its tick.
    bool is_lock_step = false;
    /// Where the server writes its trace. Empty means no tracing.
    std::string trace_file{};
    /// Whether it keeps the live buffer, and whether it also times the Managers as it does for the live inspector.
    bool keeps_trace_buffer = false;
    bool times_managers = false;
    /// A profiler's command line, less the server's process id at its end.
    std::string profiler{};

    LinkSpec link_of(std::uint32_t client) const { return link.value_or(scene.link_of(client % scene.clients)); }
};

/// UDP payload in one direction.
struct Flow {
    std::uint64_t datagrams = 0;
    std::uint64_t bytes = 0;
};

struct Traffic {
    Flow sent;
    Flow received;
};

/// What a server used over the measured ticks. Times are in milliseconds, and are sums unless named otherwise.
struct Usage {
    std::uint32_t ticks = 0;
    double wall_ms = 0;
    double cpu_ms = 0;
    /// The share of `cpu_ms` that the tick's thread used, inside ticks and between them.
    double thread_cpu_ms = 0;
    /// The share of `cpu_ms` that was spent inside ticks, and not in the waits between them.
    double tick_cpu_ms = 0;
    double median_tick_ms = 0;
    double p99_tick_ms = 0;
    /// The part of a tick that packs, encrypts and sends. It is 0 unless a `SendTimer` has measured it.
    double median_send_ms = 0;
    Traffic traffic;
    std::uint64_t allocations = 0;
    /// Since the process started.
    double peak_rss_mib = 0;
};

}  // namespace sheaf::bench
