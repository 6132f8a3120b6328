#pragma once

#include "session/sides.hpp"
#include "session/transcript.hpp"

#include <functional>
#include <memory>

namespace sheaf::fuzz {

/// Joins the client `ada` to a server through a relay, which writes down what passes.
class Recording {
public:
    /// `step_server` must step the server that listens on `network`. It returns with `ada` in the world.
    Recording(detail::MemoryNetwork& network, std::function<void()> step_server);

    void step(int count = 1);
    /// What `ada` sends in these steps is lost, so the server has to repeat itself.
    void step_unheard(int count);

    Transcript to_client;
    Transcript to_server;

private:
    // Declared ahead of `ada`, who connects as she is constructed.
    std::function<void()> step_server_;
    detail::MemoryNetwork near_network_;
    std::unique_ptr<detail::Transport> client_end_;
    std::unique_ptr<detail::Transport> server_end_;

public:
    ClientSide ada;
};

}  // namespace sheaf::fuzz
