#pragma once

#include <sheaf/sheaf.hpp>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <cmath>

// The game is played on the plane z = 0, in metres.
namespace arena {

/// How far the ground reaches from the origin, along either axis.
inline constexpr float ground_reach = 50;
/// How far a player sees pawns and projectiles.
inline constexpr float sight = 30;

inline float distance_between(const sheaf::Actor& a, const sheaf::Actor& b) {
    return glm::length(sheaf::Vec2(b.location - a.location));
}

inline float yaw_of(sheaf::Vec2 direction) {
    return glm::degrees(std::atan2(direction.y, direction.x));
}

inline sheaf::Vec2 direction_of(float yaw) {
    return {std::cos(glm::radians(yaw)), std::sin(glm::radians(yaw))};
}

/// The `T` nearest to `spot` of those that `accepts` agrees to, or null.
template <class T, class Predicate>
T* find_nearest(const sheaf::World& world, sheaf::Vec3 spot, const Predicate& accepts) {
    const auto distance_to = [&](const T* actor) { return glm::length(actor->location - spot); };
    T* nearest = nullptr;
    for (T* each : world.actors<T>()) {
        if (accepts(*each) && (nearest == nullptr || distance_to(each) < distance_to(nearest))) nearest = each;
    }
    return nearest;
}

}  // namespace arena
