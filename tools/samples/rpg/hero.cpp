#include "hero.hpp"

#include "bot.hpp"
#include "hud.hpp"

#include <glm/geometric.hpp>

void Hero::describe(sheaf::ClassBuilder<Self>& type) {
    using sheaf::Relevance;
    // A rule with two radii is checked for each player on every tick, which suits a few heroes.
    type.relevance(Relevance::within(30) | Relevance::group("party") |
                   (Relevance::within(100) & Relevance::group("guild")));
    type.default_subobject<&Self::bag>("bag").default_subobject<Hud>("hud").default_subobject<Bot>("bot");
    type.property<&Self::calling>("calling").initial_only();
    type.property<&Self::gold>("gold").range(0, max_gold).group_only("guild").and_owner();
    type.server_rpc<&Self::step_to>("step_to").reliable().validate<&Self::can_reach>();
}

bool Hero::can_reach(sheaf::Vec3 place) const {
    constexpr float reach = 5;
    return glm::distance(location.get(), place) <= reach;
}

void Hero::enlist(const std::string& kind, const std::string& name) {
    // Players join groups by name alone. Without the prefix, a party named after a guild would see the guild's gold.
    const std::string next = name.empty() ? "" : kind + ":" + name;
    sheaf::Connection& player = *owning_connection();
    if (!group(kind).empty()) player.leave_group(group(kind));
    if (!next.empty()) player.join_group(next);
    set_group(kind, next);
}

Hero& hero_of(const sheaf::Connection& player) {
    const auto* mode = player.game_instance()->current_world()->find_actor<sheaf::GameMode>();
    return *mode->controller_of(player)->pawn<Hero>();
}
