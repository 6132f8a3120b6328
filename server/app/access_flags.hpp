#pragma once

#include <sheaf/host/key_flags.hpp>
#include <sheaf/host/program.hpp>

#include <sheaf/server/server_options.hpp>

#include <string>
#include <vector>

namespace sheaf::program {

inline void add_access_flags(CLI::App& app, ServerOptions& options) {
    const auto read_key = [&options](const std::string& file) { options.key = SecretKey::load(file); };
    app.add_option_function<std::string>("--key-file", read_key,
                                         "The server's secret key, from sheaf-token (default: a new one)")
        ->type_name("FILE");
    const auto read_issuers = [&options](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) options.token_issuers.push_back(parse_public_key("--token-issuer", text));
    };
    repeatable(
        app.add_option_function<std::vector<std::string>>(
            "--token-issuer", read_issuers, "Require join tokens from the issuer with this public key; repeatable"),
        "KEY");
    app.add_option("--server-name", options.server_name, "Take only join tokens that name this server")
        ->type_name("NAME");
}

}  // namespace sheaf::program
