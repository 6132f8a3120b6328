#include "hero.hpp"

#include "bot.hpp"
#include "hud.hpp"

#include <glm/geometric.hpp>

void Hero::describe(sheaf::ClassBuilder<Self>& type) {
    using sheaf::Relevance;
    // A rule with two radii is checked for each player on every tick, which suits a few heroes.
    type.relevance(Relevance::within(30) | Relevance::group("party") |
                   (Relevance::within(100) & Relevance::group("guild")));
    type.saved_with_player();
    type.default_subobject<&Self::bag>("bag").default_subobject<Hud>("hud").default_subobject<Bot>("bot");
    type.property<&Self::calling>("calling").initial_only().saved();
    type.property<&Self::gold>("gold").range(0, max_gold).group_only("guild").and_owner().saved();
    type.server_rpc<&Self::step_to>("step_to").reliable().validate<&Self::can_reach>();
    type.invariant<&Self::has_lawful_gold>("lawful gold");
}

bool Hero::can_reach(sheaf::Vec3 place) const {
    constexpr float reach = 5;
    return glm::distance(location.get(), place) <= reach;
}

void Hero::return_to_camp() {
    move_to(world()->level());
    location = sheaf::Vec3(0);
}

void Hero::enlist(const std::string& kind, const std::string& name) {
    share_groups_with_player(false);
    // Players join groups by name alone. Without the prefix, a party named after a guild would see the guild's gold.
    set_group(kind, name.empty() ? "" : kind + ":" + name);
    share_groups_with_player(true);
    if (level().is_added() && level().group() != group("party")) return_to_camp();
}

std::string Hero::enlisted_in(const std::string& kind) const {
    return group(kind).empty() ? "" : std::string(group(kind).substr(kind.size() + 1));
}

// A player is in the hero's groups for as long as the hero plays. One that comes from a save has its groups already.
void Hero::on_begin_play() {
    share_groups_with_player(true);
}

void Hero::on_end_play(sheaf::EndPlayReason /*reason*/) {
    share_groups_with_player(false);
}

void Hero::share_groups_with_player(bool is_shared) const {
    sheaf::Connection* player = owning_connection();
    for (const std::string_view name : {group("party"), group("guild")}) {
        if (player != nullptr && !name.empty()) is_shared ? player->join_group(name) : player->leave_group(name);
    }
}

Hero& hero_of(const sheaf::Connection& player) {
    const auto* mode = player.game_instance()->current_world()->find_actor<sheaf::GameMode>();
    return *mode->controller_of(player)->pawn<Hero>();
}
