#pragma once

#include "listen_address.hpp"

#include <cstdint>
#include <memory>
#include <optional>

namespace sheaf {
class Server;
}

namespace sheaf::program {

struct MonitorOptions {
    std::optional<ListenAddress> metrics;
    bool agones = false;
};

/// Serves the metrics and reports to Agones, on threads of its own. Destroy it after the server: its destructor tells
/// Agones that the process may be shut down.
class Monitor {
public:
    virtual ~Monitor() = default;

    virtual std::uint16_t metrics_port() const = 0;
    /// Never blocks on the monitor's threads.
    virtual void after_tick(const Server& server) = 0;
};

/// Returns null if `options` ask for nothing. Throws `std::invalid_argument` if this build or this environment does not
/// support them, and `std::runtime_error` if it cannot listen.
std::unique_ptr<Monitor> start_monitor(const MonitorOptions& options);

}  // namespace sheaf::program
