#pragma once

#include "flags.hpp"
#include "monitor.hpp"

namespace sheaf::program {

inline MetricsAddress parse_metrics_address(const std::string& text) {
    const std::size_t colon = text.rfind(':');
    const std::string host = text.substr(0, colon);
    if (colon == std::string::npos || !is_bind_address(host)) {
        throw CLI::ValidationError("--metrics", "\"" + text + "\" is not an IPv4 address and a port, as ADDR:PORT");
    }
    return {host, parse_whole_number<std::uint16_t>("--metrics", text.substr(colon + 1))};
}

inline void add_monitor_flags(CLI::App& app, MonitorOptions& options) {
    app.add_option_function<std::string>(
           "--metrics", [&options](const std::string& text) { options.metrics = parse_metrics_address(text); },
           "Serve /metrics for Prometheus, and /health; port 0 picks one")
        ->type_name("ADDR:PORT");
    app.add_flag("--agones", options.agones, "Report to the Agones sidecar at the port in AGONES_SDK_HTTP_PORT");
}

}  // namespace sheaf::program
