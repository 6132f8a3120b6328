#include "replay_mode.hpp"

#include <sheaf/client/client.hpp>
#include <sheaf/net/detail/secrets.hpp>

#include <cstdlib>
#include <variant>

namespace sheaf::program {
namespace {

std::string read_token_file(const std::string& file) {
    std::string token = detail::read_secret_file(file, "the token file", false);
    if (detail::trim_secret(token).empty()) throw std::invalid_argument(file + " holds no join token");
    return token;
}

/// No flag takes the token itself, since other users can read a command line.
void add_access_flags(CommandLine& line, ClientOptions& options, std::vector<std::string>& secondary_tokens) {
    const auto read_key = [&options](const std::string& text) {
        options.server_key = parse_public_key("--server-key", text);
    };
    line.add_option("--server-key", "KEY", read_key, "Join only the server with this public key");

    if (const char* token = std::getenv("SHEAF_JOIN_TOKEN")) options.join_token = token;
    const auto read_token = [&options](const std::string& file) { options.join_token = read_token_file(file); };
    line.add_option("--token-file", "FILE", read_token,
                    "Holds the join token (default: the variable SHEAF_JOIN_TOKEN does)");
    const auto add_token = [&secondary_tokens](const std::string& file) {
        secondary_tokens.push_back(read_token_file(file));
    };
    line.add_repeatable("--player-token-file", "FILE", add_token, "Holds the join token of each --player, in order");
}

void give_out_tokens(const std::vector<std::string>& tokens, std::vector<LocalLogin>& players) {
    if (!tokens.empty() && tokens.size() != players.size())
        throw std::invalid_argument("--player-token-file must be given once for each --player");
    for (std::size_t i = 0; i < tokens.size(); ++i) players[i].join_token = tokens[i];
}

int play_match(Client& client, bool print_tree) {
    bool is_leaving = false;
    while (client.state() != ClientState::disconnected) {
        client.tick();
        client.wait_for_tick();
        if (os::stop_requested() && !std::exchange(is_leaving, true)) {
            client.engine().log().info("leaving on " + std::string(os::stop_signal_name()));
            client.leave();
        }
    }
    if (print_tree && client.world() != nullptr) std::cout << client.tree() << std::flush;
    // The client has logged the reason.
    return client.disconnection().value_or(Disconnection{}).is_failure() ? exit_failure : exit_success;
}

int run_client(int argc, char** argv) {
    CommandLine line("sheaf-client", "Joins a match and stays until it ends, or plays a recorded one.");
    ClientOptions options;
    CommonFlags flags;
    ReplayFlags replay_flags;
    add_common_flags(line, options, flags);
    line.add_joining_flags(options.host, options.port, options.websocket_url, options.player_name);
    line.add_key_values("--login", options.login, "A login option for the server's gameplay; repeatable");
    line.add_flag("--bot", options.is_bot, "Let the game play by itself");
    std::vector<std::string> secondary_tokens;
    add_access_flags(line, options, secondary_tokens);
    add_replay_flags(line, replay_flags);

    using Host = std::variant<Client, ReplayRun>;
    const auto start = [&] {
        add_secondary_players(options, flags);
        give_out_tokens(secondary_tokens, options.secondary_players);
        std::unique_ptr<Host> host;
        start_with_modules(flags.module_files, options.strict, [&](std::vector<ModuleDefinition> modules) {
            options.modules = std::move(modules);
            host = replay_flags.file ? std::make_unique<Host>(std::in_place_type<ReplayRun>, options, replay_flags)
                                     : std::make_unique<Host>(std::in_place_type<Client>, options);
        });
        return host;
    };
    return line.run(argc, argv, start, [&](Host& host) {
        auto* replay = std::get_if<ReplayRun>(&host);
        return replay != nullptr ? replay->play(flags.print_tree)
                                 : play_match(std::get<Client>(host), flags.print_tree);
    });
}

}  // namespace
}  // namespace sheaf::program

int main(int argc, char** argv) {
    return sheaf::program::run_client(argc, argv);
}
