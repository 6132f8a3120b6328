#include "scene/scene.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>
#include <stdexcept>
#include <vector>

namespace sheaf::bench {

LinkSpec Scene::link_of(std::uint32_t client) const {
    if (!has_mixed_links) return {};
    const double share = clients > 1 ? static_cast<double>(client) / (clients - 1) : 0.5;
    const std::chrono::duration<double, std::milli> round_trip(std::lerp(20.0, 200.0, share));
    return {.loss = 0.02, .delay = round_trip / 2};
}

double Scene::actors_in_view() const {
    const double reach = static_cast<double>(sight_metres) / side_metres;
    return has_avatars ? actors * std::numbers::pi * reach * reach : actors;
}

void Scene::validate() const {
    if (actors == 0 || clients == 0) throw std::invalid_argument("a scene needs at least one actor and one client");
    if (changes > actors) {
        throw std::invalid_argument(fmt::format("{} actors cannot move where there are {}", changes, actors));
    }
    if (has_avatars && changes < clients) {
        throw std::invalid_argument(
            fmt::format("every avatar moves, so {} clients need more than {} changes", clients, changes));
    }
}

Scene scene_named(std::string_view name) {
    std::vector<std::string_view> names;
    for (const Scene& scene : scenes) {
        if (scene.name == name) return scene;
        names.push_back(scene.name);
    }
    throw std::invalid_argument(fmt::format("there is no scene \"{}\"; there are {}", name, fmt::join(names, ", ")));
}

}  // namespace sheaf::bench
