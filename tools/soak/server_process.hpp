#pragma once

#include <sheaf/net/detail/descriptor.hpp>

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::soak {

/// The `sheaf-server` from this program's folder, on a free port of the loopback address. It is killed if it outlives
/// this object.
class ServerProcess {
public:
    /// Waits until it listens. Throws `std::runtime_error` if it ends instead.
    ServerProcess(std::vector<std::string> arguments, const std::string& log_file);
    ServerProcess(const ServerProcess&) = delete;
    ServerProcess& operator=(const ServerProcess&) = delete;
    ~ServerProcess();

    std::uint16_t port() const { return port_; }
    /// Gives its console a command, whose answer nobody reads.
    void type(const std::string& command) const;
    /// Once it has ended: its exit code, or minus the signal.
    std::optional<int> poll_exit();
    /// What is resident and is no file's: the heap and the stacks.
    double memory_kib() const;

private:
    pid_t pid_ = 0;
    detail::Descriptor console_;
    std::uint16_t port_ = 0;
    std::optional<int> exit_code_;
};

}  // namespace sheaf::soak
