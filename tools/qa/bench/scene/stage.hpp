#pragma once

#include "scene/script.hpp"

#include <sheaf/core/object/signal.hpp>
#include <sheaf/server/server.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace sheaf::bench {

class Walker;

/// The name under which a client must join to get its avatar.
std::string player_name_of(std::uint32_t client);

/// A scene on a server that has loaded `walkers_module`. It spawns the actors, and gives each player an avatar.
class Stage {
public:
    Stage(const Scene& scene, Server& server);

    /// Makes one tick's moves.
    void move();
    std::uint32_t ticks_moved() const { return ticks_moved_; }

private:
    Script script_;
    std::vector<Walker*> walkers_;
    std::uint32_t ticks_moved_ = 0;
    ScopedSubscription logins_;
};

}  // namespace sheaf::bench
