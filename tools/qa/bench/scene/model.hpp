#pragma once

#include "scene/events.hpp"
#include "scene/script.hpp"

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

namespace sheaf::bench {

struct ProjectileState {
    std::uint32_t serial = 0;
    Position position{};
    /// In centimetres a second.
    Position velocity{};

    bool operator==(const ProjectileState&) const = default;
};

/// The state that a scene must have, worked out from its scripts without Sheaf.
class Model {
public:
    /// It is valid until the next step.
    struct Tick {
        std::span<const Move> moves;
        const Events& events;
    };

    explicit Model(const Scene& scene);

    Tick step();

    const Scene& scene() const { return scene_; }
    const std::vector<ActorState>& actors() const { return actors_; }
    /// By actor. Empty in a scene without Managers.
    const std::vector<Loadout>& loadouts() const { return loadouts_; }
    /// Those that are alive, oldest first.
    const std::deque<ProjectileState>& projectiles() const { return projectiles_; }

    /// In metres, from a client's avatar. Where there are no avatars, everything is at 0.
    double distance(std::uint32_t client, const Position& position) const;
    double distance(std::uint32_t client, std::uint32_t actor) const {
        return distance(client, actors_[actor].position);
    }
    /// How many of a tick's moves a client sees, where the movers are regular.
    std::uint32_t movers_in_sight(std::uint32_t client) const;

private:
    Scene scene_;
    Script script_;
    EventScript event_script_;
    std::vector<ActorState> actors_;
    std::vector<Loadout> loadouts_;
    std::deque<ProjectileState> projectiles_;
};

}  // namespace sheaf::bench
