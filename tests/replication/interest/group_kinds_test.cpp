#include "stage.hpp"

namespace group_kinds {

using namespace sample;
using sheaf::Relevance;

class Hero : public sheaf::Actor {
    SHEAF_CLASS(Hero, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::plan>("plan").group_only("party").and_owner();
        type.property<&Self::rank>("rank").group_only("guild");
    }

public:
    Replicated<std::string> plan;
    Replicated<std::string> rank;
};

SHEAF_MODULE(heroes, module) {
    module.add<Hero>();
}

/// The hero is ada's. bob is in its party, cy in its guild, and dee in both.
struct Tavern : Stage {
    Tavern() : Stage({.modules = {game_module(), heroes_module()}}) {
        hero.set_owning_connection(&ada.connection());
        hero.set_group("party", "seven");
        hero.set_group("guild", "wolves");
        for (const MatchClient* each : {&bob, &dee}) each->connection().join_group("seven");
        for (const MatchClient* each : {&cy, &dee}) each->connection().join_group("wolves");
        calm();
    }

    /// The initials of the players for whom it holds, once all has arrived.
    std::string who(const std::function<bool(const MatchClient&)>& holds) {
        converge(match);
        std::string initials;
        for (const MatchClient* each : match.clients()) initials += holds(*each) ? each->name().substr(0, 1) : "";
        return initials;
    }
    std::string who_sees(const sheaf::Object& object) {
        return who([&](const MatchClient& each) { return each.find(object) != nullptr; });
    }
    std::string who_knows(Replicated<std::string> Hero::* member) {
        return who([&](const MatchClient& each) { return !(copy_of(each, hero).*member)->empty(); });
    }

    MatchClient& bob = match.join("bob");
    MatchClient& cy = match.join("cy");
    MatchClient& dee = match.join("dee");
    Hero& hero = match.world().spawn<Hero>();
};

TEST_CASE_METHOD(Tavern, "Each kind of group gets its own properties, as players and actors change groups") {
    const Wiretap at_bob(bob);
    const Wiretap at_cy(cy);
    hero.plan = std::string("attack at dawn");
    hero.rank = std::string("grand master");
    CHECK(who_knows(&Hero::plan) == "abd");
    CHECK(who_knows(&Hero::rank) == "cd");
    CHECK_FALSE(at_cy.heard("attack at dawn"));
    CHECK_FALSE(at_bob.heard("grand master"));

    for (MatchClient* each : match.clients()) each->set_link(bad_link());
    bob.connection().leave_group("seven");
    bob.connection().join_group("wolves");
    dee.connection().leave_group("wolves");
    CHECK(who_knows(&Hero::plan) == "ad");
    CHECK(who_knows(&Hero::rank) == "bc");
    hero.set_group("party", "wolves");
    hero.set_group("guild", "");
    hero.set_owning_connection(nullptr);
    CHECK(who_knows(&Hero::plan) == "bc");
    CHECK(who_knows(&Hero::rank).empty());
}

TEST_CASE_METHOD(Tavern, "A subobject for one kind of group, and its calls, reach only that group") {
    auto& part = hero.add_component<Part>();
    hero.set_subobject_visibility(part, sheaf::GroupOnly("guild"));
    part.call<&Part::ring>(1);
    CHECK(who_sees(part) == "cd");
    CHECK(who([](const MatchClient& each) { return count_lines(take_journal(each), {"ring"}) == 1; }) == "cd");
    hero.set_subobject_visibility(part, sheaf::GroupOnly("party").and_owner());
    CHECK(who_sees(part) == "abd");
    auto& tag = part.create_subobject<Tag>();
    hero.set_subobject_visibility(tag, sheaf::GroupOnly("guild"));
    CHECK(who_sees(tag) == "d");
}

TEST_CASE_METHOD(Tavern, "Combined relevance follows groups and distance") {
    const Relevance party = Relevance::group("party");
    const Relevance guild = Relevance::group("guild");
    const auto who_sees_under = [&](const Relevance& relevance) {
        hero.set_relevance(relevance);
        return who_sees(hero);
    };
    CHECK(who_sees_under(party) == "abd");
    CHECK(who_sees_under(party | guild) == "abcd");
    CHECK(who_sees_under(party & guild) == "ad");
    CHECK(who_sees_under(Relevance::group("raid")) == "a");

    for (const MatchClient* each : {&bob, &cy}) each->connection().set_view_target(&thing);
    const auto who_sees_at = [&](float distance) {
        hero.location = sheaf::Vec3(distance, 0, 0);
        return who_sees(hero);
    };
    CHECK(who_sees_under(Relevance::within(20) | (Relevance::within(100) & party)) == "abc");
    CHECK(who_sees_at(21) == "abc");
    CHECK(who_sees_at(50) == "ab");
    CHECK(who_sees_at(120) == "a");
    CHECK(who_sees_at(90) == "ab");
    cy.connection().join_group("seven");
    bob.connection().leave_group("seven");
    CHECK(who_sees(hero) == "ac");

    CHECK(who_sees_under(Relevance::within(20) | guild) == "acd");
    CHECK(who_sees_at(5) == "abcd");
    CHECK(who_sees_at(9000) == "acd");
    auto& pet = match.world().spawn<Pebble>(&hero);
    pet.set_relevance(Relevance::with_owner() & party);
    bob.connection().join_group("seven");
    dee.connection().leave_group("seven");
    CHECK(who_sees(pet) == "ac");
}

}  // namespace group_kinds
