#pragma once

#include "access_flags.hpp"
#include <sheaf/host/program.hpp>
#include "reconnect_flags.hpp"

#include <sheaf/server/server_options.hpp>

#include <map>

// Only main.cpp includes this, so that CLI11 is compiled once.
namespace sheaf::program {

inline ScheduledCommand parse_scheduled_command(const std::string& text) {
    const std::size_t colon = text.find(':');
    if (colon == std::string::npos || colon + 1 == text.size()) {
        throw CLI::ValidationError("--at", "\"" + text + "\" is not TICK:COMMAND");
    }
    return {parse_whole_number<std::uint64_t>("--at", text.substr(0, colon)), text.substr(colon + 1)};
}

inline void add_match_flags(CLI::App& app, ServerOptions& options) {
    app.add_option("--level", options.level, "The first level (default: the module's own, else an empty one)")
        ->type_name("NAME_OR_FILE");
    app.add_option("--tick-rate", options.tick_rate, "Ticks a second (default: 30)")->type_name("HZ");
    add_number<std::size_t>(app, "--wait-clients", options.wait_clients, "Start tick 0 when N clients have joined");
    add_number<std::uint64_t>(app, "--ticks", options.ticks, "After N ticks, send clients the rest and exit");
    app.add_option("--record", options.record_file, "Save the match as a replay")->type_name("FILE");
    const auto read_commands = [&options](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) options.commands.push_back(parse_scheduled_command(text));
    };
    repeatable(app.add_option_function<std::vector<std::string>>("--at", read_commands,
                                                                 "Run a console command before a tick; repeatable"),
               "TICK:COMMAND");
}

inline bool is_bind_address(const std::string& text) {
    return text == "localhost" || CLI::ValidIPV4(text).empty();
}

inline void add_host_flags(CLI::App& app, ServerOptions& options) {
    const auto check_address = [](const std::string& text) {
        return is_bind_address(text) ? "" : "\"" + text + "\" is not an IPv4 address";
    };
    app.add_option("--bind", options.bind_address, "The address to listen on (default: 127.0.0.1)")
        ->type_name("ADDR")
        ->check(check_address);
    add_number<std::uint16_t>(app, "--port", options.port, "The port to listen on; 0 picks one (default: 7777)");
    add_number<std::size_t>(app, "--max-clients", options.max_clients, "Refuse clients beyond N (default: 256)");
    add_number<std::size_t>(app, "--bytes-per-second", options.bytes_per_second,
                            "Bytes a second for each client (default: 1048576)");

    const auto read_mode = [&options](const std::string& text) {
        const std::map<std::string, NetMode> modes{{"dedicated", NetMode::dedicated_server},
                                                   {"listen", NetMode::listen_server},
                                                   {"standalone", NetMode::standalone}};
        if (!modes.contains(text)) {
            throw CLI::ValidationError("--mode", "\"" + text + "\" is not dedicated, listen or standalone");
        }
        options.net_mode = modes.at(text);
    };
    app.add_option_function<std::string>("--mode", read_mode, "dedicated (the default), listen or standalone")
        ->type_name("MODE");
    app.add_option("--name", options.player_name, "The local player's name, unless dedicated (default: host)")
        ->type_name("NAME");
    app.add_flag("--bot", options.is_bot, "Let the game play for the local player");
}

/// Every flag that sets one of the server's options.
inline void add_server_flags(CLI::App& app, ServerOptions& options) {
    add_match_flags(app, options);
    add_host_flags(app, options);
    add_access_flags(app, options);
    add_reconnect_flags(app, options);
}

}  // namespace sheaf::program
