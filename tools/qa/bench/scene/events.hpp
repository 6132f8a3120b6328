#pragma once

#include "scene/scene.hpp"

#include <array>
#include <cstdint>
#include <vector>

// What happens in the scene `managers` besides the moves.
namespace sheaf::bench {

/// The numbers that a soldier has besides those of a walker. Each is from 1 to `most_in_slot`, so none is a default.
/// They are the members of its struct, the elements of its array, its subsystems' values and its owner-only value.
inline constexpr std::uint32_t first_item_slot = 6;
inline constexpr std::uint32_t first_subsystem_slot = 16;
inline constexpr std::uint32_t ammo_slot = 21;
inline constexpr std::int32_t most_in_slot = 200;
using Loadout = std::array<std::int32_t, ammo_slot + 1>;

inline constexpr std::uint32_t projectile_life_ticks = ticks_per_second;
/// In metres a second, along x and along y.
inline constexpr int fastest_projectile = 50;

struct SlotChange {
    std::uint32_t actor = 0;
    std::uint32_t slot = 0;
    std::int32_t value = 0;
};

/// A projectile starts where its shooter is after the tick's moves.
struct Shot {
    /// Counts from 0.
    std::uint32_t serial = 0;
    std::uint32_t shooter = 0;
    /// In centimetres a second.
    std::array<std::int32_t, 2> velocity{};
};

struct Multicast {
    std::uint32_t actor = 0;
    bool is_reliable = false;
    std::uint8_t argument = 0;

    auto operator<=>(const Multicast&) const = default;
};

/// One tick's events, in the order in which they happen.
struct Events {
    std::vector<SlotChange> changes;
    std::vector<Shot> shots;
    std::vector<Multicast> multicasts;
};

/// Like `Script`, it is the same in every process. The numbers of events scale with the scene's moves.
class EventScript {
public:
    explicit EventScript(const Scene& scene) : scene_(scene) {}

    static Loadout initial_loadout(std::uint32_t actor);
    /// The events of the next tick, valid until the next call. There are none in a scene without Managers.
    const Events& next_events();
    std::uint32_t most_projectiles() const;

private:
    std::uint32_t scaled(std::uint32_t per_thousand_moves) const;
    std::uint32_t pick_actor();
    void add_changes(std::uint32_t count, std::uint32_t first_slot, std::uint32_t end_slot);

    Scene scene_;
    std::uint64_t random_state_ = std::uint64_t{1} << 63U;
    std::uint32_t shots_fired_ = 0;
    Events events_;
};

}  // namespace sheaf::bench
