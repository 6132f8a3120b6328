#pragma once

#include "hero.hpp"
#include "realm.hpp"

/// Commands for the server's console. Sheaf parses their arguments, and reports those that don't fit.
class AdminSubsystem : public RealmSubsystem {
    SHEAF_CLASS(AdminSubsystem, RealmSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.server_only();
        type.command<&Self::give>("give").help("Gives a player an item");
        type.command<&Self::teleport>("teleport").help("Moves a player's hero");
        type.command<&Self::guild>("guild").help("Puts a player into a guild, or into none");
    }

    sheaf::Result<std::string> give(const sheaf::Connection& player, ItemKind kind) {
        Bag& bag = *hero_of(player).bag;
        if (bag.is_full()) return sheaf::Error{player.player_name() + " has no room for it"};
        bag.add(kind);
        return "gave " + player.player_name() + " " + kind->title;
    }

    void teleport(const sheaf::Connection& player, sheaf::Vec3 place) { hero_of(player).location = place; }

    void guild(const sheaf::Connection& player, const std::optional<std::string>& name) {
        hero_of(player).enlist("guild", name.value_or(""));
    }
};
