#pragma once

#include "run/sheaf_run.hpp"

#include <sheaf/core/base/log.hpp>

#include <atomic>
#include <cstdint>
#include <limits>

namespace sheaf {
class Server;
}

namespace sheaf::bench {

enum class Phase : std::uint8_t { spawning, joining, warming_up, measuring, finishing };

/// The shared memory through which the processes of a run synchronise and report their results.
struct Board {
    static constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

    /// Advanced by the server. `port` is set before `joining`.
    std::atomic<Phase> phase = Phase::spawning;
    std::atomic<std::uint16_t> port = 0;
    std::atomic<std::uint32_t> clients_joined = 0;
    std::atomic<std::uint32_t> ticks_moved = 0;
    /// The server's number for the first measured tick.
    std::atomic<std::uint64_t> first_tick = never;
    /// In lock-step, the server signals the first after each tick with moves, and the clients the second in answer.
    SharedSemaphore server_has_ticked;
    SharedSemaphore clients_have_ticked;
    SheafRun result;
};

/// Each is the main function of a `Child`.
[[noreturn]] void play_server(const Plan& plan, Board& board);
[[noreturn]] void play_clients(const Plan& plan, Board& board, std::uint16_t port);

/// Starts the tracing that the plan asks for, apart from a file.
void start_tracing(const Plan& plan, Server& server);

/// Logging a thousand joins and leaves would drown out the progress lines.
void log_only_trouble(LogLevel level, std::string_view message);

}  // namespace sheaf::bench
