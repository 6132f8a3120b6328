#include "buffer_why.hpp"
#include "inspector.hpp"
#include "monitor.hpp"

#include <sheaf/host/line_reader.hpp>
#include <sheaf/host/program.hpp>
#include <sheaf/net/detail/host_and_port.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/os/os.hpp>
#include <sheaf/server/detail/server_access.hpp>
#include <sheaf/server/server.hpp>

#include <algorithm>
#include <iostream>

namespace sheaf::program {
namespace {

/// How long clients get to ack the last state after a stop signal.
constexpr Seconds stop_signal_grace{2};
/// Keeps a flood of console input from stalling the game.
constexpr int max_commands_per_tick = 64;

void add_match_flags(CommandLine& line, ServerOptions& options) {
    line.add_text("--level", "NAME_OR_FILE", options.level,
                  "The first level (default: the module's own, else an empty one)");
    const auto read_rate = [&options](double rate) { options.tick_rate = rate; };
    line.add_real("--tick-rate", "HZ", read_rate, "Ticks a second (default: 30)");
    line.add_number<std::size_t>("--wait-clients", options.wait_clients, "Start tick 0 when N clients have joined");
    line.add_number<std::uint64_t>("--ticks", options.ticks, "After N ticks, send clients the rest and exit");
    line.add_text("--record", "FILE", options.record_file, "Save the match as a replay");
    line.add_flag("--profile", options.profile, "Measure time and bytes by Manager, and print them at the end");
    const auto read_command = [&options](const std::string& text) {
        const std::size_t colon = text.find(':');
        if (colon == std::string::npos || colon + 1 == text.size()) reject_value("--at", text, "is not TICK:COMMAND");
        const auto tick = parse_whole_number<std::uint64_t>("--at", text.substr(0, colon));
        options.commands.push_back({tick, text.substr(colon + 1)});
    };
    line.add_repeatable("--at", "TICK:COMMAND", read_command, "Run a console command before a tick; repeatable");
}

void add_save_and_reload_flags(CommandLine& line, ServerOptions& options) {
    const auto read_file = [&options](const std::string& file) {
        // An unset variable in a script must not silently turn saving off.
        if (file.empty()) reject_value("--save", file, "is not the name of a file");
        options.save_file = file;
    };
    line.add_option("--save", "FILE", read_file, "Load this save if it exists, and keep it up to date");
    const auto read_interval = [&options](double seconds) { options.autosave_interval = Seconds(seconds); };
    line.add_real("--autosave", "SECONDS", read_interval, "Save so often; 0 saves only at the end (default: 60)");
    line.needs("--autosave", "--save");
    line.add_flag("--watch", options.watch_modules, "Reload a module whenever its file changes");
}

NetMode parse_net_mode(const std::string& text) {
    if (text == "dedicated") return NetMode::dedicated_server;
    if (text == "listen") return NetMode::listen_server;
    if (text == "standalone") return NetMode::standalone;
    reject_value("--mode", text, "is not dedicated, listen or standalone");
}

void add_host_flags(CommandLine& line, ServerOptions& options) {
    const auto read_address = [&options](const std::string& text) {
        if (!is_bind_address(text)) reject_value("--bind", text, "is not an IPv4 address");
        options.bind_address = text;
    };
    line.add_option("--bind", "ADDR", read_address, "The address to listen on (default: 127.0.0.1)");
    line.add_number<std::uint16_t>("--port", options.port, "The port to listen on; 0 picks one (default: 7777)");
    const auto read_websocket = [&options](const std::string& text) {
        if (text.empty()) reject_value("--websocket", text, "is not ADDR:PORT");
        options.websocket_address = text;
    };
    line.add_option("--websocket", "ADDR:PORT", read_websocket,
                    "Also take WebSocket clients, as at 0.0.0.0:7778 or [::1]:0");
    line.add_flag("--no-udp{false}", options.listens_on_udp, "Take only WebSocket clients");
    line.add_number<std::size_t>("--max-clients", options.max_clients, "Refuse clients beyond N (default: 256)");
    line.add_number<std::size_t>("--max-players-per-client", options.max_players_per_client,
                                 "Let one client log in N players, from 1 to 16 (default: 2)");
    line.add_number<std::size_t>("--bytes-per-second", options.bytes_per_second,
                                 "Bytes a second for each client (default: 1048576)");
    line.add_number<std::size_t>("--threads", options.threads,
                                 "Pack, encrypt and send on N threads, from 1 to 64 (default: 1)");
    const auto read_mode = [&options](const std::string& text) { options.net_mode = parse_net_mode(text); };
    line.add_option("--mode", "MODE", read_mode, "dedicated (the default), listen or standalone");
    line.add_text("--name", "NAME", options.player_name, "The local player's name, unless dedicated (default: host)");
    line.add_key_values("--login", options.login, "A login option for the local player; repeatable");
    line.add_flag("--bot", options.is_bot, "Let the game play for the local player");
}

void add_access_flags(CommandLine& line, ServerOptions& options) {
    const auto read_key = [&options](const std::string& file) { options.key = SecretKey::load(file); };
    line.add_option("--key-file", "FILE", read_key, "The server's secret key, from sheaf-token (default: a new one)");
    const auto read_issuer = [&options](const std::string& text) {
        options.token_issuers.push_back(parse_public_key("--token-issuer", text));
    };
    line.add_repeatable("--token-issuer", "KEY", read_issuer,
                        "Require join tokens from the issuer with this public key; repeatable");
    line.add_text("--server-name", "NAME", options.server_name, "Take only join tokens that name this server");
}

void add_reconnect_flags(CommandLine& line, ServerOptions& options) {
    const auto read_silence = [&options](double seconds) {
        options.link_timeout = Seconds(seconds);
        options.ack_timeout = std::max(options.ack_timeout, 2 * options.link_timeout);
    };
    line.add_real("--link-timeout", "SECONDS", read_silence, "Take a link for lost after this silence (default: 5)");
    const auto read_absence = [&options](double seconds) { options.reconnect_timeout = Seconds(seconds); };
    line.add_real("--reconnect-timeout", "SECONDS", read_absence,
                  "Keep a lost player's place for so long; 0 keeps none (default: 30)");
}

void add_monitor_flags(CommandLine& line, MonitorOptions& options) {
    const auto read_address = [&options](const std::string& text) {
        const std::size_t colon = text.rfind(':');
        const std::string host = text.substr(0, colon);
        if (colon == std::string::npos || !is_bind_address(host))
            reject_value("--metrics", text, "is not an IPv4 address and a port, as ADDR:PORT");
        options.metrics = {host, parse_whole_number<std::uint16_t>("--metrics", text.substr(colon + 1))};
    };
    line.add_option("--metrics", "ADDR:PORT", read_address,
                    "Serve /metrics for Prometheus, and /health; port 0 picks one");
    line.add_flag("--agones", options.agones, "Report to the Agones sidecar at the port in AGONES_SDK_HTTP_PORT");
}

struct InspectorFlags {
    std::optional<ListenAddress> address;
    std::optional<Seconds> trace_buffer;
};

void add_inspector_flags(CommandLine& line, ServerOptions& options, InspectorFlags& flags) {
    const auto read_address = [&flags](const std::string& text) {
        const std::optional<detail::HostAndPort> parts = detail::parse_host_and_port(text);
        if (!parts || !parts->port)
            reject_value("--inspect", text, "is not ADDR:PORT, as in 127.0.0.1:8080 or [::1]:0");
        flags.address = {parts->host, *parts->port};
    };
    line.add_option("--inspect", "ADDR:PORT", read_address,
                    "Serve the live inspector, as at 127.0.0.1:8080 or [::1]:0");
    const auto read_time = [&flags](double seconds) { flags.trace_buffer = Seconds(seconds); };
    line.add_real("--trace-buffer", "SECONDS", read_time,
                  "Keep so much trace in memory, for why and trace save (default: 180 with --inspect, else 0)");
    const auto read_size = [&options](const std::string& text) {
        options.trace_buffer_bytes =
            static_cast<std::size_t>(parse_whole_number("--trace-buffer-mib", text, 1, SIZE_MAX >> 20U)) << 20U;
    };
    line.add_option("--trace-buffer-mib", "N", read_size, "Keep less of it if it would pass N MiB (default: 256)");
}

Seconds trace_buffer_time(const InspectorFlags& flags) {
    if (flags.address && flags.trace_buffer == Seconds(0))
        throw std::invalid_argument("--inspect shows the trace buffer, so --trace-buffer cannot be 0");
    return flags.trace_buffer.value_or(flags.address ? detail::usual_trace_buffer : Seconds(0));
}

void answer_console(Server& server, detail::LineReader& input) {
    // The next line waits for a slow command's answer, so that a script gets its answers in order.
    for (int count = 0; count < max_commands_per_tick && !server.has_pending_answers(); ++count) {
        const std::optional<detail::InputLine> line = input.poll();
        if (!line) return;
        std::cout << (line->too_long ? "error: that line is too long\n" : server.execute(line->text).text)
                  << std::flush;
    }
}

/// Ticks and answers the console until the match is over. Either pointer may be null.
void serve(Server& server, Monitor* monitor, Inspector* inspector) {
    detail::LineReader input;
    std::optional<Seconds> interrupted_at;
    while (server.state() != ServerState::stopped) {
        if (os::stop_requested()) {
            if (!interrupted_at) {
                interrupted_at = detail::steady_now();
                server.engine().log().info("finishing the match on " + std::string(os::stop_signal_name()));
            }
            server.finish();
            if (detail::steady_now() - *interrupted_at > stop_signal_grace) server.stop();
        }
        answer_console(server, input);
        server.tick();
        if (monitor != nullptr) monitor->after_tick(server);
        if (inspector != nullptr) inspector->after_tick(server);
        server.wait_for_tick();
    }
}

int run_server(int argc, char** argv) {
    CommandLine line("sheaf-server",
                     "Runs a match as its authority. Type help on standard input for the console's commands.");
    ServerOptions options;
    CommonFlags flags;
    MonitorOptions monitoring;
    InspectorFlags inspecting;
    add_common_flags(line, options, flags);
    add_match_flags(line, options);
    add_save_and_reload_flags(line, options);
    add_host_flags(line, options);
    add_access_flags(line, options);
    add_reconnect_flags(line, options);
    add_monitor_flags(line, monitoring);
    add_inspector_flags(line, options, inspecting);

    std::unique_ptr<Monitor> monitor;
    std::unique_ptr<Inspector> inspector;
    const auto start = [&] {
        if (options.net_mode == NetMode::dedicated_server && !options.login.empty())
            throw std::invalid_argument("--login is for a local player, and a dedicated server has none; see --mode");
        add_secondary_players(options, flags);
        options.trace_buffer = trace_buffer_time(inspecting);
        // These start first, so that no output file has been overwritten if an address is busy.
        monitor = start_monitor(monitoring);
        if (inspecting.address) inspector = start_inspector(*inspecting.address);
        std::unique_ptr<Server> server;
        start_with_modules(flags.module_files, options.strict, [&](std::vector<ModuleDefinition> modules) {
            options.modules = std::move(modules);
            server = std::make_unique<Server>(options);
        });
        detail::ServerAccess::set_why_parser(*server, parse_console_why);
        if (inspector) inspector->attach(*server);
        return server;
    };
    return line.run(argc, argv, start, [&](Server& server) {
        if (server.port() != 0)
            std::cout << "listening on " << options.bind_address << ':' << server.port() << '\n' << std::flush;
        if (!server.websocket_url().empty())
            std::cout << "websocket on " << server.websocket_url() << '\n' << std::flush;
        if (monitoring.metrics) {
            std::cout << "metrics on " << monitoring.metrics->host << ':' << monitor->metrics_port() << '\n'
                      << std::flush;
        }
        if (inspector) std::cout << "inspector on " << inspector->url() << '\n' << std::flush;
        serve(server, monitor.get(), inspector.get());
        if (flags.print_tree) std::cout << server.tree() << std::flush;
        if (options.profile) std::cout << server.execute("profile").text << std::flush;
        return server.failure() ? exit_failure : exit_success;
    });
}

}  // namespace
}  // namespace sheaf::program

int main(int argc, char** argv) {
    return sheaf::program::run_server(argc, argv);
}
