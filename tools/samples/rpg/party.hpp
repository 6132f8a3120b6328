#pragma once

#include "hero.hpp"
#include "realm.hpp"

#include <algorithm>

/// Who is in which party. A party's members see each other at any distance, and into each other's bags.
class PartySubsystem : public RealmSubsystem {
    SHEAF_CLASS(PartySubsystem, RealmSubsystem);

public:
    static constexpr int most_members = 3;

    /// It lists those who are logged in. A hero that logs out takes its party's name along into the save.
    sheaf::ReplicatedMap<std::string, std::string> party_by_player;

    /// Joins the party of that name, or founds it.
    sheaf::Result<void> join(const std::string& party) { return admit(hero_of(*caller()), party); }

    void leave() {
        party_by_player.erase(caller()->player_name());
        hero_of(*caller()).enlist("party", "");
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::party_by_player>("party_by_player");
        type.server_request<&Self::join>("join").open_to_all().validate<&Self::is_name>();
        type.server_rpc<&Self::leave>("leave").reliable().open_to_all();
    }

    void on_init() override {
        game_instance()->logging_out.subscribe(
            *this, [this](const sheaf::Connection& player) { party_by_player.erase(player.player_name()); });
        world()->actor_began_play.subscribe(*this, [this](sheaf::Actor& actor) {
            if (auto* hero = sheaf::cast<Hero>(&actor); hero != nullptr && has_authority()) welcome_back(*hero);
        });
    }

    /// Others may have filled its party meanwhile.
    void welcome_back(Hero& hero) {
        const std::string party = hero.enlisted_in("party");
        if (!party.empty() && !admit(hero, party)) hero.enlist("party", "");
    }

    sheaf::Result<void> admit(Hero& hero, const std::string& party) {
        const std::string& player = hero.owning_connection()->player_name();
        const auto is_other_member = [&](const auto& entry) { return entry.second == party && entry.first != player; };
        if (std::ranges::count_if(party_by_player, is_other_member) >= most_members)
            return sheaf::Error{"that party is full"};
        party_by_player.set(player, party);
        hero.enlist("party", party);
        return {};
    }

    bool is_name(const std::string& party) const { return !party.empty() && party.size() <= 20; }
};
