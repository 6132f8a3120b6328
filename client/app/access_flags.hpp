#pragma once

#include <sheaf/host/key_flags.hpp>

#include <sheaf/client/client_options.hpp>
#include <sheaf/net/detail/secrets.hpp>

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace sheaf::program {

/// No flag takes the token itself, since other users can read a command line.
inline void add_access_flags(CLI::App& app, ClientOptions& options) {
    const auto read_key = [&options](const std::string& text) {
        options.server_key = parse_public_key("--server-key", text);
    };
    app.add_option_function<std::string>("--server-key", read_key, "Join only the server with this public key")
        ->type_name("KEY");

    if (const char* token = std::getenv("SHEAF_JOIN_TOKEN")) options.join_token = token;
    const auto read_token = [&options](const std::string& file) {
        options.join_token = detail::read_secret_file(file, "the token file", false);
        if (detail::trim_secret(options.join_token).empty()) throw std::invalid_argument(file + " holds no join token");
    };
    app.add_option_function<std::string>("--token-file", read_token,
                                         "Holds the join token (default: the variable SHEAF_JOIN_TOKEN does)")
        ->type_name("FILE");
}

}  // namespace sheaf::program
