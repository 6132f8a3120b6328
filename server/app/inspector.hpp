#pragma once

#include "listen_address.hpp"

#include <memory>
#include <string>

namespace sheaf {
class Server;
}

namespace sheaf::program {

/// Serves the live inspector on threads of its own, which read the server's trace buffer and never the game.
class Inspector {
public:
    virtual ~Inspector() = default;

    [[nodiscard]] virtual std::string url() const = 0;
    /// Call it once, before the first tick. It warns if other machines can reach the page.
    virtual void attach(Server& server) = 0;
    /// Never waits for a browser, or for the work that one has asked for.
    virtual void after_tick(Server& server) = 0;
};

/// Throws `std::invalid_argument` for a bad address or if this build has no inspector, and `std::runtime_error` if it
/// cannot listen.
std::unique_ptr<Inspector> start_inspector(const ListenAddress& address);

}  // namespace sheaf::program
