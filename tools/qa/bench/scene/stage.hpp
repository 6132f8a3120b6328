#pragma once

#include "scene/events.hpp"
#include "scene/script.hpp"

#include <sheaf/core/object/signal.hpp>
#include <sheaf/server/server.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace sheaf::bench {

class Projectile;
class Soldier;
class Walker;

/// The name under which a client must join to get its avatar.
std::string player_name_of(std::uint32_t client);
/// What the server and the clients must load.
std::vector<ModuleDefinition> modules_of(const Scene& scene);

/// A scene on a server. It spawns the actors, and gives each player an avatar.
class Stage {
public:
    Stage(const Scene& scene, Server& server);

    /// Makes one tick's moves, and then its other events.
    void move();
    std::uint32_t ticks_moved() const { return ticks_moved_; }
    /// How many of the players' inputs the server has stepped.
    std::uint64_t inputs_taken() const;

private:
    Walker& spawn_walker(std::uint32_t actor) const;
    Soldier& soldier(std::uint32_t actor) const;
    void fire(const Shot& shot);

    Scene scene_;
    World& world_;
    Script script_;
    EventScript event_script_;
    std::vector<Walker*> walkers_;
    /// A ring, in which each new projectile takes the place of the one whose time is up.
    std::vector<Projectile*> projectiles_;
    std::uint32_t ticks_moved_ = 0;
    ScopedSubscription logins_;
};

}  // namespace sheaf::bench
