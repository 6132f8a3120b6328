#pragma once

#include <sheaf/host/program.hpp>

#include <sheaf/server/server_options.hpp>

#include <algorithm>

namespace sheaf::program {

inline void add_reconnect_flags(CLI::App& app, ServerOptions& options) {
    const auto set_link_timeout = [&options](double seconds) {
        options.link_timeout = Seconds(seconds);
        options.ack_timeout = std::max(options.ack_timeout, 2 * options.link_timeout);
    };
    app.add_option_function<double>("--link-timeout", set_link_timeout,
                                    "Take a link for lost after this silence (default: 5)")
        ->type_name("SECONDS");
    app.add_option_function<double>(
           "--reconnect-timeout", [&options](double seconds) { options.reconnect_timeout = Seconds(seconds); },
           "Keep a lost player's place for so long; 0 keeps none (default: 30)")
        ->type_name("SECONDS");
}

}  // namespace sheaf::program
