#include "server_host.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/net/detail/udp_transport.hpp>
#include <sheaf/host/player_name.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace sheaf::detail {
namespace {

/// So that a few who have not said hello yet keep nobody out.
constexpr std::size_t spare_handshakes = 16;
constexpr Seconds shortest_link_timeout{0.1};

/// Throws `std::invalid_argument`, naming the option, or gives them back.
ServerOptions checked_options(ServerOptions options) {
    const auto require = [](bool condition, const std::string& complaint) {
        if (!condition) throw std::invalid_argument(complaint);
    };
    require(options.net_mode != NetMode::client, "a server's net mode cannot be client");
    require(is_tick_rate(options.tick_rate), fmt::format("the tick rate must be from {} to {} Hz, not {}",
                                                         min_tick_rate, max_tick_rate, options.tick_rate));
    require(options.max_clients >= 1 && options.max_clients <= max_udp_peers,
            fmt::format("the most clients must be from 1 to {}, not {}", max_udp_peers, options.max_clients));
    const std::size_t seats = options.net_mode == NetMode::standalone ? 0 : options.max_clients;
    require(options.wait_clients <= seats,
            fmt::format("cannot wait for {} clients where at most {} can join", options.wait_clients, seats));
    require(options.bytes_per_second > 0, "the byte budget must be above zero");
    require(options.calls_per_second > 0, "the calls per second must be above zero");
    for (const Seconds limit :
         {options.hello_timeout, options.load_timeout, options.ack_timeout, options.finish_timeout}) {
        require(limit > Seconds(0), "a time-out must be above zero");
    }
    require(options.link_timeout >= shortest_link_timeout && options.link_timeout <= longest_resume_time,
            fmt::format("the link time-out must be from {} to {} s, not {} s", shortest_link_timeout.count(),
                        longest_resume_time.count(), options.link_timeout.count()));
    require(options.link_timeout < options.ack_timeout,
            fmt::format("the link time-out of {} s must be below the ack time-out of {} s",
                        options.link_timeout.count(), options.ack_timeout.count()));
    require(options.reconnect_timeout >= Seconds(0) && options.reconnect_timeout <= longest_resume_time,
            fmt::format("the reconnect time-out must be from 0 to {} s, not {} s", longest_resume_time.count(),
                        options.reconnect_timeout.count()));
    require(options.checkpoint_interval > Seconds(0), "the checkpoint interval must be above zero");
    if (const auto problem = find_name_problem(options.player_name)) throw std::invalid_argument(*problem);
    require(options.server_name.size() <= 255, "a server's name must have at most 255 bytes");
    require(options.server_name.empty() || !options.token_issuers.empty(),
            "a server's name is only for join tokens, and no token issuer is given");
    if (!options.key) options.key = SecretKey::generate();
    return options;
}

}  // namespace

ServerHost::ServerHost(ServerOptions options, HostWiring wiring)
    : options_(checked_options(std::move(options))),
      files_(options_.trace_file, options_.dump_file, options_.trace_filter),
      link_(std::move(wiring.clock)),
      engine_({.net_mode = options_.net_mode,
               .modules = options_.modules,
               .content_dirs = options_.content_dirs,
               .seed = options_.seed,
               .log_name = "server",
               .log_sink = options_.log_sink}) {
    const std::string level_name = options_.level.empty() ? engine_.default_level() : options_.level;
    const Result<LevelDescription> level = level_name.empty() ? LevelDescription{} : find_level(level_name);
    if (!level) throw std::invalid_argument(level.error());
    if (options_.net_mode != NetMode::standalone) listen(std::move(wiring.transport));

    // Only now, so that a server that cannot start leaves another's trace alone.
    if (!options_.record_file.empty()) start_recording();
    files_.open_trace(wiring.trace, {NetRole::authority, options_.tick_rate, protocol_version}, engine_.log());
    authority_.emplace(engine_, AuthorityOptions{.bytes_per_second = options_.bytes_per_second,
                                                 .ack_timeout = options_.ack_timeout,
                                                 .first_packet = wiring.first_packet,
                                                 .trace = files_.trace(),
                                                 .recorder = recorder_.get(),
                                                 .calls_per_second = options_.calls_per_second});
    roster_.emplace(options_, link_, returns_, engine_.start_game(), *authority_);

    const bool has_local_player = options_.net_mode != NetMode::dedicated_server;
    if (has_local_player) {
        GameAccess::expect_local_login(game());
        game().add_local_player(options_.player_name, options_.is_bot);
    }
    engine_.open_level(*level);
    if (has_local_player) log_in_local_player();

    if (port_ != 0) engine_.log().info("the server's public key is " + options_.key->public_key().text());
    if (const auto warning = find_exposure_warning(options_)) engine_.log().warn(*warning);
    if (options_.wait_clients == 0) state_ = ServerState::running;
    for (const ScheduledCommand& each : options_.commands) commands_.emplace(each.tick, each.command);
    if (options_.ticks && commands_.upper_bound(*options_.ticks) != commands_.end()) {
        engine_.log().warn(fmt::format("the match ends at tick {}, so later commands will not run", *options_.ticks));
    }
}

Result<LevelDescription> ServerHost::find_level(std::string_view name_or_file) const {
    const auto made = std::ranges::find(options_.levels, name_or_file, &LevelDescription::name);
    return made != options_.levels.end() ? *made : load_level(engine_, name_or_file);
}

void ServerHost::listen(std::unique_ptr<Transport> given) {
    if (!given) {
        std::unique_ptr<UdpTransport> udp = listen_udp(
            options_.bind_address, options_.port, std::min(options_.max_clients + spare_handshakes, max_udp_peers));
        port_ = udp->port();
        receive_capacity_ = udp->receive_capacity();
        given = secure_server(std::move(udp), *options_.key,
                              {.version = protocol_version,
                               .patience = options_.hello_timeout,
                               .counters = &security_,
                               .report = [this](const std::string& line) { engine_.log().warn(line); }});
    }
    std::unique_ptr<ResumableListener> resumable = accept_returns(
        std::move(given), {options_.link_timeout, options_.reconnect_timeout}, [this](const PresenceChange& change) {
            if (state_ < ServerState::closing) roster_->handle(change);
        });
    returns_ = resumable.get();
    link_.open(std::move(resumable), options_.link);
}

void ServerHost::start_recording() {
    files_.protect_replay(options_.record_file);
    recorder_ = std::make_unique<ReplayRecorder>(
        engine_, RecorderOptions{options_.record_file, options_.tick_rate, options_.checkpoint_interval});
}

void ServerHost::log_in_local_player() {
    LoginRequest request{.player_name = options_.player_name, .address = "local"};
    GameAccess::request_login(game(), request);
    if (request.refusal) throw std::runtime_error("the game refused its own local player: " + *request.refusal);
    GameAccess::announce_login(game(), GameAccess::create_connection(game(), options_.player_name, true));
}

}  // namespace sheaf::detail
