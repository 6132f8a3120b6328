#pragma once

#include "system/process.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::soak {

/// Some of a server's metrics.
struct Reading {
    double heap_kib = 0;
    double clients = 0;  ///< With those who are away or joining.
};

/// The `sheaf-server` from this program's folder, on a free port of the loopback address. It is killed if it outlives
/// this object.
class ServerProcess {
public:
    /// Waits until it listens. Throws `std::runtime_error` if it ends instead.
    ServerProcess(std::vector<std::string> arguments, const std::string& log_file);

    std::uint16_t port() const { return port_; }
    /// Gives its console a command, and drops the answers so far.
    void type(const std::string& command) const;
    /// Once it has ended: its exit code, or minus the signal.
    std::optional<int> poll_exit() { return process_->poll(); }
    /// Asks for its metrics, which takes until its next tick. Any thread may call it. Nothing if it does not answer.
    std::optional<Reading> read_metrics() const;

private:
    /// Waits for a line that begins with `start`, and returns the port at its end.
    std::uint16_t read_port(std::string_view start, const std::string& log_file) const;

    qa::Descriptor console_;
    std::optional<qa::Process> process_;
    std::uint16_t port_ = 0;
    std::uint16_t metrics_port_ = 0;
};

}  // namespace sheaf::soak
