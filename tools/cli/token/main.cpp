// sheaf-token: makes keys, and the join tokens that they sign.

#include <sheaf/host/program.hpp>
#include <sheaf/net/join_token.hpp>

#include <CLI/CLI.hpp>

#include <iostream>
#include <stdexcept>
#include <string>

namespace sheaf::program {
namespace {

void add_grant_flags(CLI::App& issue, JoinGrant& grant) {
    const auto read_key = [&grant](const std::string& text) {
        grant.server_key = parse_public_key("--server-key", text);
    };
    issue.add_option_function<std::string>("--server-key", read_key, "The public key of the server to join")
        ->type_name("KEY")
        ->required();
    issue.add_option("--identity", grant.identity, "Who the player is to the game")->type_name("TEXT")->required();
    issue.add_option("--server-name", grant.server_name, "That server's --server-name, if it has one")
        ->type_name("NAME");
    const auto read_lifetime = [&grant](const std::string& text) {
        grant.lifetime = std::chrono::seconds(parse_whole_number<std::uint32_t>("--lifetime", text, 1));
    };
    issue.add_option_function<std::string>("--lifetime", read_lifetime, "Until the token expires (default: 60)")
        ->type_name("SECONDS");
}

int run_token(int argc, char** argv) {
    CommandLine command_line("sheaf-token", "Makes keys, and the join tokens that they sign.");
    command_line.add_version_flag();
    CLI::App& app = command_line.app();
    app.require_subcommand(0, 1);
    std::string file;
    JoinGrant grant;

    CLI::App* new_key = app.add_subcommand("new-key", "Write a new secret key to FILE, and print its public key");
    new_key->add_option("FILE", file, "It must not exist yet")->type_name("")->required();
    CLI::App* public_key = app.add_subcommand("public-key", "Print the public key of the secret key in FILE");
    public_key->add_option("FILE", file, "From new-key")->type_name("")->required();
    CLI::App* issue = app.add_subcommand("issue", "Print a join token, which lets one client in once");
    issue->add_option("--key-file", file, "The issuer's secret key")->type_name("FILE")->required();
    add_grant_flags(*issue, grant);

    // These run within the parse, where Ctrl-C still ends the wait for a key on a pipe.
    std::string answer;
    new_key->callback([&] {
        const SecretKey key = SecretKey::generate();
        key.save(file);
        answer = key.public_key().text();
    });
    public_key->callback([&] { answer = SecretKey::load(file).public_key().text(); });
    issue->callback([&] { answer = make_join_token(SecretKey::load(file), grant); });

    return command_line.run(argc, argv, [&] {
        if (answer.empty()) throw std::invalid_argument("name a command: new-key, public-key or issue");
        if (!(std::cout << answer << '\n' << std::flush)) throw std::runtime_error("cannot write to standard output");
        return exit_success;
    });
}

}  // namespace
}  // namespace sheaf::program

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only a mistake in the flags' set-up throws
    return sheaf::program::run_token(argc, argv);
}
