#pragma once

#include "console_jobs.hpp"
#include "listeners.hpp"
#include "local_logins.hpp"
#include "module_watcher.hpp"
#include "save/server_saves.hpp"
#include "server_profile.hpp"
#include "session_manager.hpp"

#include <sheaf/host/host_files.hpp>
#include <sheaf/net/detail/secure_transport.hpp>
#include <sheaf/observers/authority_trace.hpp>
#include <sheaf/observers/replay_recorder.hpp>
#include <sheaf/server/detail/server_access.hpp>
#include <sheaf/server/server.hpp>

#include <map>

namespace sheaf::detail {

/// The implementation of `Server`. It owns the parts, runs them in order each tick, and moves through `ServerState`.
class ServerHost {
public:
    ServerHost(ServerOptions options, HostWiring wiring);
    ~ServerHost();

    void tick();
    void wait_for_tick();
    CommandAnswer execute(std::string_view command);
    void set_paused(bool paused) { is_paused_ = paused; }
    void finish();
    void stop() { must_stop_ = true; }

    [[nodiscard]] Result<void> save();
    /// See `Server::reload`.
    [[nodiscard]] Result<void> reload(const ModuleDefinition& rebuilt);
    /// Takes the clients along to the new build of each module that was unloaded and has been loaded again.
    void reload_rebuilt_modules();
    /// Reloads it from its file. An error names the module.
    [[nodiscard]] Result<void> reload_file(std::string_view module);
    Result<void> start_trace(const std::string& file);
    Result<void> switch_trace(bool is_on);
    Result<void> filter_trace(std::string_view terms);
    /// Starts the live buffer or changes its length. Zero drops it.
    [[nodiscard]] Result<void> keep_trace_buffer(Seconds length);
    /// Null while there is none.
    [[nodiscard]] std::shared_ptr<const TraceBuffer> trace_buffer() const { return trace_.buffer(); }
    /// Fails if the buffer cannot be written there, or that would replace another of the server's files.
    [[nodiscard]] Result<void> check_trace_file(const std::string& file) const;

    std::string dump() const;
    ServerStats stats() const;

    const ServerOptions& options() const { return options_; }
    const HostLoop& loop() const { return loop_; }
    Engine& engine() { return engine_; }
    GameInstance& game() const { return *engine_.game(); }
    const Authority& authority() const { return *authority_; }
    const SessionManager& sessions() const { return *sessions_; }
    ServerProfile& profile() { return *profile_; }
    ConsoleJobs& console_jobs() { return console_jobs_; }
    ServerState state() const { return state_; }
    const std::optional<std::string>& failure() const { return failure_; }
    std::uint64_t tick_number() const { return tick_number_; }
    const ListenerInfo& listeners() const { return listeners_; }

    Signal<ServerState> state_changed;
    WhyParser why_parser;  ///< Empty unless the program has given one.

private:
    /// Builds the transport stack, on the options' listeners unless a transport is given. Returns its resume layer.
    ResumableListener* listen(std::unique_ptr<Transport> transport);
    /// Creates the authority, with its trace, its profile and its replay recorder.
    void start_authority(const HostWiring& wiring);
    void open_first_level(const LevelDescription& level);
    /// Takes what `load_rebuilt_module` gave. An error names the module.
    Result<void> reload_build(std::string_view module, const Result<ModuleDefinition>& rebuilt);
    [[nodiscard]] bool is_loaded(const ModuleDefinition& build) const;
    Result<void> replace_module(const ModuleDefinition& rebuilt);

    /// Ends the match as a failure if `step` throws.
    void run_step(FunctionRef<void()> step);
    void receive();
    /// The tick after the end of the match.
    void idle();
    void play();
    void run_due_commands();
    void print_answer(std::string_view text) const;
    void reload_changed_modules();
    void replicate();
    /// Also closes a trace that can no longer be written.
    void end_traced_tick();
    void end_if_settled();
    /// It is also a failure if the engine has failed.
    void end_match(std::optional<std::string> failure);
    /// Writes the last save, unless the game has failed and may be in any state, and closes the store.
    void close_saves(bool has_game_failed);
    void fail(const std::string& failure);
    void set_state(ServerState state);

    ServerOptions options_;
    std::shared_ptr<SaveStore> store_;  ///< Until `saves_` takes it. It opens before any other file is touched.
    HostFiles files_;
    SecurityCounters security_;
    HostLoop loop_;
    Engine engine_;
    std::optional<ServerSaves> saves_;  ///< Empty without a store, and after the match's end.
    ServerStats::Saves last_save_figures_;
    std::unique_ptr<ReplayRecorder> recorder_;
    AuthorityTrace trace_;
    std::optional<Authority> authority_;
    std::optional<ServerProfile> profile_;
    std::optional<SessionManager> sessions_;
    std::optional<LocalLogins> local_logins_;  ///< Empty on a dedicated server.
    ModuleWatcher watcher_;
    ConsoleJobs console_jobs_;

    ServerState state_ = ServerState::waiting;
    std::optional<std::string> failure_;
    std::uint64_t tick_number_ = 0;
    std::multimap<std::uint64_t, std::string> commands_;  ///< Scheduled commands still to run, by tick.
    ServerStats::TickTimes tick_times_;
    std::uint64_t tick_overruns_ = 0;
    ListenerInfo listeners_;
    bool is_paused_ = false;
    bool must_stop_ = false;
};

}  // namespace sheaf::detail
