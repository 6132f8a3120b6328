#include "scene/final_check.hpp"

#include "scene/game.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::bench {
namespace {

/// The server measures distances in floats.
constexpr double doubt_metres = 0.001;

std::string state_text(const ActorState& state) {
    return fmt::format("({}) cm, yaw {}, health {}, team {}", fmt::join(state.position, ", "), state.yaw, state.health,
                       state.team);
}

}  // namespace

FinalCheck::FinalCheck(const Scene& scene, std::uint32_t ticks_moved) : scene_(scene), model_(scene) {
    for (std::uint32_t tick = 0; tick < ticks_moved; ++tick) model_.step();
    for (std::uint32_t actor = 0; actor < scene.actors; ++actor) {
        by_name_.emplace(model_.actors()[actor].name, actor);
        by_x_.emplace_back(model_.actors()[actor].position[0], actor);
    }
    std::ranges::sort(by_x_);
}

std::optional<std::string> FinalCheck::find_fault(std::uint32_t client, const World& world) const {
    std::vector<bool> is_held(scene_.actors);
    for (const Walker* walker : world.actors<Walker>()) {
        const ActorState held = walker->state();
        const auto found = by_name_.find(held.name);
        if (found == by_name_.end()) return fmt::format("client {} holds the unknown actor {:?}", client, held.name);
        const std::uint32_t actor = found->second;
        if (is_held[actor]) return fmt::format("client {} holds actor {} twice", client, actor);
        is_held[actor] = true;

        if (const double metres = model_.distance(client, actor); metres > farthest_metres + doubt_metres) {
            return fmt::format("client {} holds actor {}, which is {:.2f} m away", client, actor, metres);
        }
        if (held != model_.actors()[actor]) {
            return fmt::format("client {} has actor {} at {}, and not at {}", client, actor, state_text(held),
                               state_text(model_.actors()[actor]));
        }
    }
    return find_missing(client, is_held);
}

std::optional<std::string> FinalCheck::find_missing(std::uint32_t client, const std::vector<bool>& is_held) const {
    const std::int32_t x = scene_.has_avatars ? model_.actors()[scene_.avatar_of(client)].position[0] : 0;
    const std::int32_t reach = (scene_.has_avatars ? sight_metres : scene_.side_metres) * centimetres_per_metre;
    for (auto each = std::ranges::lower_bound(by_x_, std::pair(x - reach, 0U));
         each != by_x_.end() && each->first <= x + reach; ++each) {
        if (!is_held[each->second] && model_.distance(client, each->second) < sight_metres - doubt_metres) {
            return fmt::format("client {} lacks actor {}", client, each->second);
        }
    }
    return std::nullopt;
}

}  // namespace sheaf::bench
