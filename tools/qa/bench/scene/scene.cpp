#include "scene/scene.hpp"

#include <fmt/format.h>

#include <numbers>
#include <stdexcept>
#include <vector>

namespace sheaf::bench {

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
