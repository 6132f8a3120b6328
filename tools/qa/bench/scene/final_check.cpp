#include "scene/final_check.hpp"

#include "scene/soldiers.hpp"
#include "scene/units.hpp"

#include <sheaf/core/world/game_instance.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace sheaf::bench {
namespace {

/// The server measures distances in floats.
constexpr double doubt_metres = 0.001;
/// The links lose far fewer unreliable calls than this. A few more are allowed for chance in a short run.
constexpr double most_missed_share = 0.2;
constexpr double most_missed_by_chance = 5;

bool must_see(double metres) {
    return metres < sight_metres - doubt_metres;
}

bool may_see(double metres) {
    return metres <= farthest_metres + doubt_metres;
}

std::string state_text(const ActorState& state) {
    return fmt::format("({}) cm, yaw {}, health {}, team {}", fmt::join(state.position, ", "), state.yaw, state.health,
                       state.team);
}

}  // namespace

FinalCheck::FinalCheck(const Scene& scene, std::uint32_t ticks_moved)
    : scene_(scene), model_(scene), expected_calls_(scene.clients) {
    for (std::uint32_t tick = 0; tick < ticks_moved; ++tick) {
        for (const Multicast& call : model_.step().events.multicasts) expect(call);
    }
    for (std::uint32_t actor = 0; actor < scene.actors; ++actor) {
        by_name_.emplace(model_.actors()[actor].name, actor);
        by_x_.emplace_back(model_.actors()[actor].position[0], actor);
    }
    std::ranges::sort(by_x_);
}

void FinalCheck::expect(const Multicast& call) {
    for (std::uint32_t client = 0; client < scene_.clients; ++client) {
        const double metres = model_.distance(client, call.actor);
        if (!may_see(metres)) continue;
        CallRange& range = expected_calls_[client][call];
        ++(must_see(metres) ? range.in_sight : range.in_margin);
    }
}

FinalCheck::Fault FinalCheck::find_fault(std::uint32_t client, const World& world) const {
    Fault fault = check_walkers(client, world);
    if (!fault && scene_.has_managers) fault = check_projectiles(client, world);
    if (!fault && scene_.has_managers) fault = check_calls(client, world);
    return fault;
}

FinalCheck::Fault FinalCheck::check_walkers(std::uint32_t client, const World& world) const {
    std::vector<bool> is_held(scene_.actors);
    for (const Walker* walker : world.actors<Walker>()) {
        const ActorState held = walker->state();
        const auto found = by_name_.find(held.name);
        if (found == by_name_.end()) return fmt::format("client {} holds the unknown actor {:?}", client, held.name);
        const std::uint32_t actor = found->second;
        if (is_held[actor]) return fmt::format("client {} holds actor {} twice", client, actor);
        is_held[actor] = true;

        if (const double metres = model_.distance(client, actor); !may_see(metres)) {
            return fmt::format("client {} holds actor {}, which is {:.2f} m away", client, actor, metres);
        }
        if (held != model_.actors()[actor]) {
            return fmt::format("client {} has actor {} at {}, and not at {}", client, actor, state_text(held),
                               state_text(model_.actors()[actor]));
        }
        if (const auto* soldier = cast<Soldier>(walker)) {
            if (Fault fault = check_loadout(client, actor, soldier->loadout())) return fault;
        }
    }
    return find_missing(client, is_held);
}

FinalCheck::Fault FinalCheck::check_loadout(std::uint32_t client, std::uint32_t actor, const Loadout& held) const {
    Loadout expected = model_.loadouts()[actor];
    if (actor != scene_.avatar_of(client)) expected[ammo_slot] = 0;
    if (held == expected) return std::nullopt;
    return fmt::format("client {} has actor {} with the loadout ({}), and not ({})", client, actor,
                       fmt::join(held, ", "), fmt::join(expected, ", "));
}

FinalCheck::Fault FinalCheck::find_missing(std::uint32_t client, const std::vector<bool>& is_held) const {
    const std::int32_t x = scene_.has_avatars ? model_.actors()[scene_.avatar_of(client)].position[0] : 0;
    const std::int32_t reach = (scene_.has_avatars ? sight_metres : scene_.side_metres) * centimetres_per_metre;
    for (auto each = std::ranges::lower_bound(by_x_, std::pair(x - reach, 0U));
         each != by_x_.end() && each->first <= x + reach; ++each) {
        if (!is_held[each->second] && must_see(model_.distance(client, each->second))) {
            return fmt::format("client {} lacks actor {}", client, each->second);
        }
    }
    return std::nullopt;
}

FinalCheck::Fault FinalCheck::check_projectiles(std::uint32_t client, const World& world) const {
    std::map<std::uint32_t, ProjectileState> held;
    for (const Projectile* each : world.actors<Projectile>()) {
        const ProjectileState state{each->serial, to_position(each->location), to_position(each->velocity)};
        if (!held.emplace(state.serial, state).second) {
            return fmt::format("client {} holds projectile {} twice", client, state.serial);
        }
    }
    for (const ProjectileState& expected : model_.projectiles()) {
        const double metres = model_.distance(client, expected.position);
        const auto copy = may_see(metres) ? held.extract(expected.serial) : decltype(held)::node_type();
        if (!copy && must_see(metres)) return fmt::format("client {} lacks projectile {}", client, expected.serial);
        if (copy && copy.mapped() != expected) {
            return fmt::format("client {} has the wrong values for projectile {}", client, expected.serial);
        }
    }
    if (held.empty()) return std::nullopt;
    return fmt::format("client {} holds projectile {}, which is gone or too far away", client, held.begin()->first);
}

FinalCheck::Fault FinalCheck::check_calls(std::uint32_t client, const World& world) const {
    std::map<Multicast, CallRange> left = expected_calls_[client];
    double unreliable_in_sight = 0;
    for (const auto& [call, range] : left) unreliable_in_sight += call.is_reliable ? 0 : range.in_sight;

    for (const auto& [nickname, is_reliable, argument] : world.game_instance()->subsystem<CallLog>()->entries) {
        const auto actor = by_name_.find(nickname);
        if (actor == by_name_.end()) return fmt::format("client {} ran a call of the unknown {:?}", client, nickname);
        CallRange& range = left[{actor->second, is_reliable, argument}];
        std::uint32_t& count = range.in_sight > 0 ? range.in_sight : range.in_margin;
        if (count == 0) return fmt::format("client {} ran a call too many of actor {}", client, actor->second);
        --count;
    }

    double missed = 0;
    for (const auto& [call, range] : left) {
        if (call.is_reliable && range.in_sight > 0) {
            return fmt::format("client {} missed a reliable call of actor {}", client, call.actor);
        }
        missed += range.in_sight;
    }
    if (missed <= most_missed_share * unreliable_in_sight + most_missed_by_chance) return std::nullopt;
    return fmt::format("client {} missed {} of {} unreliable calls", client, missed, unreliable_in_sight);
}

}  // namespace sheaf::bench
