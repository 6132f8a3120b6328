#pragma once

#include "roster.hpp"

#include <sheaf/core/base/result.hpp>
#include <sheaf/net/detail/secure_transport.hpp>
#include <sheaf/host/host_files.hpp>
#include <sheaf/observers/replay_recorder.hpp>
#include <sheaf/server/server.hpp>

#include <limits>
#include <map>

namespace sheaf::detail {

/// All that is behind a `Server`: its parts, and the order in which a tick uses them.
class ServerHost {
public:
    ServerHost(ServerOptions options, HostWiring wiring);
    ServerHost(const ServerHost&) = delete;
    ServerHost& operator=(const ServerHost&) = delete;
    ~ServerHost();

    void tick();
    void wait_for_tick();
    CommandAnswer execute(std::string_view command);
    void set_paused(bool paused) { is_paused_ = paused; }
    void finish();
    void stop() { must_stop_ = true; }

    /// Each throws `std::invalid_argument` with the reason if it cannot.
    void start_trace(const std::string& file);
    void switch_trace(bool is_on);
    void filter_trace(std::string_view terms);

    /// One made in code, else one from a file.
    Result<LevelDescription> find_level(std::string_view name_or_file) const;
    std::string dump() const;
    ServerStats stats() const;

    const ServerOptions& options() const { return options_; }
    const HostLink& link() const { return link_; }
    Engine& engine() { return engine_; }
    GameInstance& game() const { return *engine_.game(); }
    const Authority& authority() const { return *authority_; }
    const Roster& roster() const { return *roster_; }
    ServerState state() const { return state_; }
    const std::optional<std::string>& failure() const { return failure_; }
    std::uint64_t tick_number() const { return tick_number_; }
    std::uint16_t port() const { return port_; }

    Signal<ServerState> state_changed;

private:
    void listen(std::unique_ptr<Transport> given);
    void start_recording();
    void log_in_local_player();

    /// Ends the match if `action` throws.
    void guard(FunctionRef<void()> action);
    void receive();
    void play();
    void run_due_commands();
    void replicate();
    /// Also lets go of a trace that can no longer be written.
    void flush_trace();
    void note_tick_time(Seconds time);
    void check_finish();
    void end_match(std::optional<std::string> failure);
    void fail(const std::string& failure);
    void set_state(ServerState state);

    ServerOptions options_;
    HostFiles files_;
    SecurityCounters security_;
    HostLink link_;
    ResumableListener* returns_ = nullptr;  ///< A part of the link, while that is open.
    Engine engine_;
    std::unique_ptr<ReplayRecorder> recorder_;
    std::optional<Authority> authority_;
    std::optional<Roster> roster_;

    ServerState state_ = ServerState::waiting;
    std::optional<std::string> failure_;
    std::uint64_t tick_number_ = 0;
    std::multimap<std::uint64_t, std::string> commands_;  ///< Those still to run, by tick.
    ServerStats::TickTimes tick_times_;
    std::uint64_t tick_overruns_ = 0;
    std::uint64_t received_packets_ = 0;
    std::uint16_t port_ = 0;
    std::size_t receive_capacity_ = std::numeric_limits<std::size_t>::max();  ///< Of the socket, in datagrams.
    bool is_paused_ = false;
    bool must_stop_ = false;
    bool is_tracing_ = true;  ///< If there is a trace.
    bool is_busy_ = false;
};

}  // namespace sheaf::detail
