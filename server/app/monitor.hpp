#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace sheaf {
class Server;
}

namespace sheaf::program {

struct MetricsAddress {
    std::string host;  ///< An IPv4 address or `localhost`.
    std::uint16_t port = 0;
};

struct MonitorOptions {
    std::optional<MetricsAddress> metrics;
    bool agones = false;
};

/// Tells the outside how the match is doing, from threads of its own. Destroy it after the server, since that tells
/// Agones that the process may go.
class Monitor {
public:
    virtual ~Monitor() = default;

    virtual std::uint16_t metrics_port() const = 0;
    /// It never waits for those threads.
    virtual void after_tick(const Server& server) = 0;
};

/// Null if `options` ask for nothing. Throws `std::invalid_argument` for what this build or this environment lacks,
/// and `std::runtime_error` if it cannot listen.
std::unique_ptr<Monitor> start_monitor(const MonitorOptions& options);

}  // namespace sheaf::program
