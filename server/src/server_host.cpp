#include "server_host.hpp"

#include "console.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/module_reload.hpp>
#include <sheaf/core/detail/requests.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/host/local_login.hpp>
#include <sheaf/net/detail/thread_pool.hpp>
#include <sheaf/net/detail/udp_transport.hpp>
#include <sheaf/observers/state_dump.hpp>
#include <sheaf/replication/detail/tick_rate.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <iostream>

namespace sheaf::detail {
namespace {

constexpr Seconds min_link_timeout{0.1};
constexpr std::size_t max_threads = 64;
constexpr Seconds max_trace_buffer{24 * 60 * 60};

bool is_trace_buffer_length(Seconds length) {
    return length >= Seconds(0) && length <= max_trace_buffer;
}

std::string trace_buffer_complaint(Seconds length) {
    return fmt::format("the trace buffer must keep from 0 to {} s, not {} s", max_trace_buffer.count(), length.count());
}

std::size_t ticks_in(Seconds time, double tick_rate) {
    return static_cast<std::size_t>(std::ceil(time.count() * tick_rate));
}

/// Throws `std::invalid_argument`, naming the bad option. Supplies a key and a thread pool where they are needed.
ServerOptions checked_options(ServerOptions options) {
    const auto require = [](bool condition, const std::string& complaint) {
        if (!condition) throw std::invalid_argument(complaint);
    };
    require(options.net_mode != NetMode::client, "a server's net mode cannot be client");
    require(is_tick_rate(options.tick_rate), fmt::format("the tick rate must be from {} to {} Hz, not {}",
                                                         min_tick_rate, max_tick_rate, options.tick_rate));
    require(options.max_clients >= 1 && options.max_clients <= max_udp_peers,
            fmt::format("the most clients must be from 1 to {}, not {}", max_udp_peers, options.max_clients));
    const std::size_t player_slots = options.net_mode == NetMode::standalone ? 0 : options.max_clients;
    require(options.wait_clients <= player_slots,
            fmt::format("cannot wait for {} clients where at most {} can join", options.wait_clients, player_slots));
    require(options.bytes_per_second > 0, "the byte budget must be above zero");
    require(options.calls_per_second > 0, "the calls per second must be above zero");
    for (const Seconds limit :
         {options.hello_timeout, options.load_timeout, options.ack_timeout, options.finish_timeout}) {
        require(limit > Seconds(0), "a time-out must be above zero");
    }
    require(options.link_timeout >= min_link_timeout && options.link_timeout <= max_resume_timeout,
            fmt::format("the link time-out must be from {} to {} s, not {} s", min_link_timeout.count(),
                        max_resume_timeout.count(), options.link_timeout.count()));
    require(options.link_timeout < options.ack_timeout,
            fmt::format("the link time-out of {} s must be below the ack time-out of {} s",
                        options.link_timeout.count(), options.ack_timeout.count()));
    require(options.reconnect_timeout >= Seconds(0) && options.reconnect_timeout <= max_resume_timeout,
            fmt::format("the reconnect time-out must be from 0 to {} s, not {} s", max_resume_timeout.count(),
                        options.reconnect_timeout.count()));
    require(options.checkpoint_interval > Seconds(0), "the checkpoint interval must be above zero");
    require_valid_logins(options);
    require(options.max_players_per_client >= 1 && options.max_players_per_client <= limits::players_per_client,
            fmt::format("the most players for each client must be from 1 to {}, not {}", limits::players_per_client,
                        options.max_players_per_client));
    require(options.secondary_players.empty() || options.net_mode != NetMode::dedicated_server,
            "a dedicated server has no players of its own");
    require(options.secondary_players.size() < options.max_players_per_client,
            fmt::format("there are {} local players, and the most players for each client is {}",
                        options.secondary_players.size() + 1, options.max_players_per_client));
    require(options.server_name.size() <= 255, "a server's name must have at most 255 bytes");
    require(options.server_name.empty() || !options.token_issuers.empty(),
            "a server's name is only for join tokens, and no token issuer is given");
    require(
        options.net_mode != NetMode::standalone || (options.websocket_address.empty() && options.transports.empty()),
        "a standalone game takes no clients, so it cannot listen for WebSocket or on a transport");
    require(std::ranges::all_of(options.transports, [](const TransportFactory& each) { return each != nullptr; }),
            "one of the transports is an empty function");
    require(options.threads >= 1 && options.threads <= max_threads,
            fmt::format("the number of threads must be from 1 to {}, not {}", max_threads, options.threads));
    require(!options.task_system || options.threads == 1,
            "a task system brings its own threads, so the number of threads must be left at 1");
    require(!options.task_system || options.task_system->concurrency() >= 1,
            "a task system's concurrency must be at least 1");
    require(options.save_file.empty() || !options.save_store, "a server cannot have both a save file and a save store");
    require(options.autosave_interval >= Seconds(0), "the autosave interval must be zero or more");
    require(is_trace_buffer_length(options.trace_buffer), trace_buffer_complaint(options.trace_buffer));
    require(options.trace_buffer_bytes > 0, "the trace buffer's bytes must be above zero");
    if (!options.key) options.key = SecretKey::generate();
    if (options.threads > 1) options.task_system = make_thread_pool(options.threads);
    return options;
}

Error cannot_reload(std::string_view module, const std::string& cause) {
    return {printable(fmt::format("cannot reload the module {}: {}", module, cause))};
}

}  // namespace

ServerHost::ServerHost(ServerOptions options, HostWiring wiring)
    : options_(checked_options(std::move(options))),
      store_(open_store(options_)),
      files_(options_.trace_file, options_.dump_file, options_.trace_filter),
      loop_(wiring.clock),
      engine_({.net_mode = options_.net_mode,
               .modules = options_.modules,
               .content_dirs = options_.content_dirs,
               .seed = options_.seed,
               .log_name = "server",
               .log_sink = options_.log_sink,
               .settings = options_.settings,
               .strict = options_.strict,
               .levels = options_.levels},
              Engine::Unstarted{}),
      // Virtual time waits for the trace, so a test's trace is complete and the same in every run.
      trace_({.header = {NetRole::authority, options_.tick_rate, protocol_version},
              .max_bytes = options_.trace_buffer_bytes,
              .uses_threads = !wiring.clock && wiring.trace == nullptr},
             engine_.log()) {
    if (!options_.save_file.empty()) {
        for (const char* suffix : {"", ".lock", "-journal"}) files_.protect("save", options_.save_file + suffix);
    }
    if (store_)
        saves_.emplace(std::move(store_), engine_, options_);
    else
        GameAccess::start(engine_);
    const std::string level_name = options_.level.empty() ? engine_.default_level() : options_.level;
    const Result<LevelDescription> level = level_name.empty() ? LevelDescription{} : load_level(engine_, level_name);
    if (!level) throw std::invalid_argument(level.error());
    const bool is_encrypted = !wiring.transport && options_.net_mode != NetMode::standalone;
    ResumableListener* const listener =
        options_.net_mode == NetMode::standalone ? nullptr : listen(std::move(wiring.transport));

    // Files are opened only now, so that a server that finds its port busy leaves the other server's files alone.
    start_authority(wiring);
    sessions_.emplace(options_, loop_, listener, engine_.start_game(), *authority_);
    sessions_->on_welcome = [this](std::string_view identity, std::string_view name) {
        if (saves_) saves_->expect_player(identity, name);
    };
    open_first_level(saves_ ? saves_->first_level(*level) : *level);
    profile_->set_on(options_.profile);

    if (is_encrypted) engine_.log().info("the server's public key is " + options_.key->public_key().text());
    const std::string open_address = find_open_address(options_, listeners_);
    if (!open_address.empty() && options_.token_issuers.empty()) {
        engine_.log().warn("listening on " + open_address +
                           " without join tokens: anyone who can reach it can join; see --token-issuer");
    }
    if (options_.watch_modules && std::ranges::all_of(options_.modules, &std::string::empty, &ModuleDefinition::source))
        engine_.log().warn("there is no module file to watch: the game is linked into this program");
    if (options_.wait_clients == 0) state_ = ServerState::running;
    for (const ScheduledCommand& each : options_.commands) commands_.emplace(each.tick, each.command);
    if (options_.ticks && commands_.upper_bound(*options_.ticks) != commands_.end()) {
        engine_.log().warn(fmt::format("the match ends at tick {}, so later commands will not run", *options_.ticks));
    }
}

ServerHost::~ServerHost() {
    try {
        end_match(std::nullopt);
        console_jobs_.finish([this](std::string_view text) { print_answer(text); });
    } catch (const std::exception& error) {
        engine_.log().error(fmt::format("while the match ended: {}", error.what()));
    }
    saves_.reset();
    loop_.finish_closing();
    sessions_->log_out_all();
    for (Connection* local : game().connections()) GameAccess::log_out(game(), *local);
}

Result<void> ServerHost::save() {
    if (state_ >= ServerState::closing) return Error{"the match is over"};
    if (!saves_) return Error{"this server has no save; start it with --save FILE"};
    return saves_->save();
}

Result<void> ServerHost::reload(const ModuleDefinition& rebuilt) {
    if (state_ >= ServerState::finishing) return Error{"the match is over"};
    if (rebuilt.name.empty()) return Error{"a module needs a name"};
    if (loop_.is_running_step()) return replace_module(rebuilt);
    // An exception leaves the world half rebuilt, so it must end the match.
    Result<void> replaced;
    run_step([&] { replaced = replace_module(rebuilt); });
    return replaced;
}

Result<void> ServerHost::reload_file(std::string_view module) {
    return reload_build(module, load_rebuilt_module(engine_, module));
}

Result<void> ServerHost::reload_build(std::string_view module, const Result<ModuleDefinition>& rebuilt) {
    const Result<void> reloaded = rebuilt ? reload(*rebuilt) : Error{rebuilt.error()};
    return reloaded ? reloaded : cannot_reload(module, reloaded.error());
}

void ServerHost::reload_changed_modules() {
    for (const std::string& module : watcher_.poll(engine_, loop_.now())) {
        const Result<ModuleDefinition> rebuilt = load_rebuilt_module(engine_, module);
        // The file was linked again to the same bytes, or the console has reloaded it already.
        if (rebuilt && is_loaded(*rebuilt)) continue;
        if (const Result<void> reloaded = reload_build(module, rebuilt))
            engine_.log().info("reloaded the module " + module);
        else
            engine_.log().warn(reloaded.error());
    }
}

void ServerHost::reload_rebuilt_modules() {
    while (const std::optional<ModuleDefinition> rebuilt = sessions_->take_rebuilt_module()) {
        if (const Result<void> reloaded = reload(*rebuilt); !reloaded)
            engine_.log().error(fmt::format("clients keep the old build of {}: {}", rebuilt->name, reloaded.error()));
    }
}

bool ServerHost::is_loaded(const ModuleDefinition& build) const {
    return std::ranges::count(engine_.modules(), build.describe, &ModuleDefinition::describe) > 0;
}

Result<void> ServerHost::replace_module(const ModuleDefinition& rebuilt) {
    const Result<std::unique_ptr<ModuleReload>> steps = prepare_reload(engine_, rebuilt);
    if (!steps) return Error{steps.error()};
    const bool has_new_code = !is_loaded(rebuilt);

    // The new code may crash. A failure has been logged, and is no reason to keep the old code.
    if (saves_) static_cast<void>(saves_->save());
    sessions_->before_reload();
    if (recorder_) {
        engine_.log().warn("the replay ends here, since one file cannot hold two builds of a class");
        recorder_->finish();
        authority_->detach(*recorder_);
        recorder_.reset();
    }
    trace_.suspend();
    profile_->set_suspended(true);
    Result<void> replaced = (*steps)->tear_down();
    authority_->restart();
    sessions_->after_reload(rebuilt, replaced && has_new_code);
    authority_->set_tick(tick_number_);
    trace_.resume();
    profile_->set_suspended(false);
    (*steps)->rebuild();
    return replaced;
}

ResumableListener* ServerHost::listen(std::unique_ptr<Transport> transport) {
    if (!transport) {
        transport = secure_server(open_listeners(options_, listeners_), *options_.key,
                                  {.version = protocol_version,
                                   .exchange_timeout = options_.hello_timeout,
                                   .counters = &security_,
                                   .report = [this](const std::string& line) { engine_.log().warn(line); }});
    }
    const auto on_presence = [this](const PresenceChange& change) {
        if (state_ < ServerState::closing) sessions_->handle(change);
    };
    std::unique_ptr<ResumableListener> resumable =
        resume_server(std::move(transport), {options_.link_timeout, options_.reconnect_timeout}, on_presence);
    ResumableListener* const listener = resumable.get();
    loop_.open(std::move(resumable), options_.link);
    return listener;
}

void ServerHost::open_first_level(const LevelDescription& level) {
    if (options_.net_mode != NetMode::dedicated_server) local_logins_.emplace(options_, game(), *sessions_);
    engine_.open_level(level);
    if (local_logins_) local_logins_->start();
}

// The trace and the replay

void ServerHost::start_authority(const HostWiring& wiring) {
    if (!options_.record_file.empty()) {
        files_.protect("replay", options_.record_file);
        recorder_ = make_replay_recorder({options_.record_file, options_.tick_rate, options_.checkpoint_interval});
    }
    files_.open_trace(wiring.trace, {NetRole::authority, options_.tick_rate, protocol_version}, trace_.writer_log());
    if (TraceWriter* writer = files_.trace()) trace_.start_writing(*writer, 0);
    trace_.keep_buffer(ticks_in(options_.trace_buffer, options_.tick_rate), 0);
    authority_.emplace(engine_, AuthorityOptions{.bytes_per_second = options_.bytes_per_second,
                                                 .ack_timeout = options_.ack_timeout,
                                                 .first_packet = wiring.first_packet,
                                                 .calls_per_second = options_.calls_per_second,
                                                 .tasks = options_.task_system.get()});
    profile_.emplace(engine_, *authority_);
    if (recorder_) authority_->attach(*recorder_);
    trace_.watch(*authority_);
}

Result<void> ServerHost::start_trace(const std::string& file) {
    if (files_.trace() != nullptr) return Error{"this match has a trace already"};
    try {
        files_.open_trace(file,
                          {.tick_rate = options_.tick_rate, .protocol = protocol_version, .began_at = tick_number_},
                          trace_.writer_log());
    } catch (const std::invalid_argument& error) {
        return Error{error.what()};
    }
    authority_->set_tick(tick_number_);
    if (TraceWriter* writer = files_.trace()) trace_.start_writing(*writer, tick_number_);
    return {};
}

Result<void> ServerHost::switch_trace(bool is_on) {
    if (!trace_.has_writer()) return Error{"this match has no trace; start one with: trace to FILE"};
    authority_->set_tick(tick_number_);
    trace_.switch_writing(is_on, tick_number_);
    return {};
}

Result<void> ServerHost::filter_trace(std::string_view terms) {
    const Result<TraceFilter> filter = TraceFilter::parse(terms);
    if (!filter) return Error{filter.error()};
    files_.set_trace_filter(*filter);
    authority_->set_tick(tick_number_);
    trace_.set_filter(*filter, tick_number_);
    return {};
}

Result<void> ServerHost::keep_trace_buffer(Seconds length) {
    if (!is_trace_buffer_length(length)) return Error{trace_buffer_complaint(length)};
    authority_->set_tick(tick_number_);
    trace_.keep_buffer(ticks_in(length, options_.tick_rate), tick_number_);
    return {};
}

Result<void> ServerHost::check_trace_file(const std::string& file) const {
    try {
        files_.check_further_trace(file);
    } catch (const std::invalid_argument& error) {
        return Error{error.what()};
    }
    return {};
}

void ServerHost::end_traced_tick() {
    trace_.end_tick();
    if (!trace_.has_writer()) files_.close_trace();
}

// The tick

void ServerHost::tick() {
    if (!loop_.is_running_step()) require_safe_point(engine_, "tick");
    const NetTime start = loop_.now();
    const Seconds interval(1 / options_.tick_rate);
    run_step([&] {
        loop_.schedule_next_tick(interval);
        if (state_ < ServerState::closing) {
            sessions_->prefetch_clients();
            authority_->prefetch_connections();
        }
        receive();
        if (local_logins_) local_logins_->update(state_ >= ServerState::finishing);
        if (state_ >= ServerState::closing) return idle();
        if (options_.watch_modules && state_ < ServerState::finishing) reload_changed_modules();
        if (!must_stop_) play();
        replicate();
        profile_->count_tick();
        if (must_stop_ || engine_.failure()) return end_match(std::nullopt);
        if (saves_) saves_->on_tick();
        if (state_ == ServerState::finishing) end_if_settled();
    });

    const Seconds duration = loop_.now() - start;
    const auto& bounds = ServerStats::TickTimes::bounds;
    ++tick_times_.counts.at(std::ranges::lower_bound(bounds, duration) - bounds.begin());
    tick_times_.sum += duration;
    if (duration > interval) ++tick_overruns_;
    console_jobs_.poll([this](std::string_view text) { print_answer(text); });
}

void ServerHost::wait_for_tick() {
    if (state_ == ServerState::stopped) return;
    if (!loop_.is_running_step()) require_safe_point(engine_, "wait for a tick");
    const auto on_data = [&] { receive(); };
    // A handshake or a goodbye takes several round trips, so those are answered at once.
    if (state_ == ServerState::closing || sessions_->joining_count() > 0)
        return run_step([&] { loop_.wait_for_tick(on_data); });

    // Otherwise the server wakes only often enough to keep the socket's buffer from overflowing.
    constexpr double ample_packets_per_second = 100;
    const double arrivals = ample_packets_per_second * static_cast<double>(sessions_->joined_count() + 1);
    const NetTime interval(static_cast<double>(listeners_.receive_capacity) / arrivals);
    run_step([&] { loop_.sleep_until_tick(interval, on_data); });
}

CommandAnswer ServerHost::execute(std::string_view command) {
    if (loop_.is_running_step()) return run_command(*this, command);
    CommandAnswer answer;
    run_step([&] { answer = run_command(*this, command); });
    return answer;
}

void ServerHost::run_step(FunctionRef<void()> step) {
    if (loop_.is_running_step()) throw std::logic_error("a server cannot tick or wait from inside a tick");
    loop_.run_step(step, [&](const std::string& what) { end_match(printable(what)); });
}

void ServerHost::receive() {
    if (state_ < ServerState::closing) {
        authority_->set_tick(tick_number_);
        loop_.poll([&](const TransportEvent& event) { sessions_->handle(event); });
        loop_.flush();
    } else if (loop_.continue_closing()) {
        trace_.drain();
        set_state(ServerState::stopped);
    }
}

void ServerHost::idle() {
    // There are no more commits, which is where the local player's answers are delivered.
    requests_of(engine_).deliver(engine_);
    if (!failure_) failure_ = engine_.failure();
}

void ServerHost::play() {
    if (state_ == ServerState::waiting &&
        sessions_->joined_count() + sessions_->secondary_count() >= options_.wait_clients) {
        set_state(ServerState::running);
    }
    const auto is_playing = [&] { return state_ == ServerState::running && !is_paused_ && !engine_.failure(); };
    if (is_playing()) run_due_commands();
    if (is_playing() && tick_number_ == options_.ticks) finish();

    if (is_playing()) {
        engine_.tick(Seconds(1 / options_.tick_rate));
        ++tick_number_;
    } else {
        // Travel and destruction complete even while no game time passes.
        GameAccess::finish_travel(game());
        Lifecycle::free_pending_destroy(engine_);
        release_held_values(engine_);
    }
}

void ServerHost::run_due_commands() {
    while (!commands_.empty() && commands_.begin()->first <= tick_number_) {
        print_answer(execute(commands_.extract(commands_.begin()).mapped()).text);
    }
}

void ServerHost::print_answer(std::string_view text) const {
    if (options_.answer_sink) {
        options_.answer_sink(text);
    } else {
        std::cout << text << std::flush;
    }
}

void ServerHost::replicate() {
    reload_rebuilt_modules();
    sessions_->before_commit();
    authority_->commit(loop_.now());
    if (recorder_) recorder_->write_tick(tick_number_);
    sessions_->send_packets();
    sessions_->send_control_messages();
    loop_.flush();
    end_traced_tick();
}

// The end of the match

void ServerHost::finish() {
    if (state_ >= ServerState::finishing) return;
    authority_->ignore_calls();
    sessions_->begin_finish();
    set_state(ServerState::finishing);
}

void ServerHost::end_if_settled() {
    if (const ClientSession* unsettled = sessions_->find_unsettled()) {
        if (!sessions_->is_finish_overdue()) return;
        fail(fmt::format("{} had not acked everything {} s after the match's end", unsettled->label(),
                         options_.finish_timeout.count()));
    } else if (const Result<void> complete = sessions_->check_finish(); !complete) {
        fail("not every client acked the match's end: " + complete.error());
    }
    end_match(std::nullopt);
}

void ServerHost::end_match(std::optional<std::string> failure) {
    if (state_ >= ServerState::closing) return;
    // The state is set first, so that this cannot run twice, and is announced last.
    state_ = ServerState::closing;
    if (!failure) failure = engine_.failure();
    if (failure) failure_ = failure;
    close_saves(failure.has_value());
    if (recorder_) recorder_->finish();
    try {
        if (const Result<void> written = files_.write_dump([&] { return dump(); }); !written) fail(written.error());
    } catch (const std::exception& error) {
        fail(fmt::format("cannot dump the state: {}", error.what()));
    }

    sessions_->say_goodbye_to_all(failure ? Goodbye{GoodbyeKind::fault, "the server failed: " + *failure}
                                          : Goodbye{GoodbyeKind::ended, "the match ended"});
    loop_.begin_closing();
    // The exception that has ended the match may end the program too.
    failure ? trace_.drain() : end_traced_tick();
    state_changed.emit(state_);
}

void ServerHost::close_saves(bool has_game_failed) {
    if (!saves_) return;
    try {
        if (has_game_failed)
            saves_->abandon();
        else if (const Result<void> saved = saves_->save_at_end(); !saved)
            fail(saved.error());
    } catch (const std::exception& error) {
        fail(printable(fmt::format("cannot write the save {}: {}", saves_->name(), error.what())));
    }
    last_save_figures_ = saves_->figures();
    saves_.reset();
}

void ServerHost::fail(const std::string& failure) {
    engine_.log().error(failure);
    if (!failure_) failure_ = failure;
}

void ServerHost::set_state(ServerState state) {
    assert(state >= state_);
    if (std::exchange(state_, state) != state) state_changed.emit(state);
}

std::string ServerHost::dump() const {
    return dump_state(engine_, *authority_, tick_number_);
}

ServerStats ServerHost::stats() const {
    ServerStats stats = sessions_->stats();
    stats.tick_times = tick_times_;
    stats.tick_overruns = tick_overruns_;
    stats.forged_packets = security_.forged_packets;
    stats.replayed_packets = security_.replayed_packets;
    stats.failed_key_exchanges = security_.failed_key_exchanges;
    stats.refusals.version += security_.other_versions;
    stats.saves = saves_ ? saves_->figures() : last_save_figures_;
    stats.profile = profile_->entries();
    if (const World* world = game().current_world()) stats.actors = world->actors().size();
    return stats;
}

}  // namespace sheaf::detail
