#include "stage.hpp"

#include <random>

namespace moves {

using namespace sample;
using sheaf::Object;
using sheaf::Relevance;

/// The stage's Thing is the bag.
struct Storeroom : Stage {
    Storeroom() : Stage({.modules = {game_module()}, .trace = false}) { calm(); }

    Thing& chest = match.world().spawn<Thing>();
    Tag& item = thing.create_subobject<Tag>();
};

TEST_CASE_METHOD(Storeroom, "A moved subobject keeps its GUID, its copy, its inners and every reference") {
    auto& gem = item.create_subobject<Tag>();
    thing.target = Ref<Object>(gem);
    Object* destination = &chest;
    SECTION("to another actor") {}
    SECTION("within its actor, to a younger outer") {
        destination = &thing.create_subobject<Tag>();
    }
    calm();
    const sheaf::NetGuid guid = item.net_guid();
    const Ref<Tag> copy = copy_of(ada, item);
    const Ref<Tag> gem_copy = copy_of(ada, gem);
    Lines signals;
    copy_of(ada, thing).inner_removed().subscribe(*copy, [&](Object&) { signals.emplace_back("removed"); });
    copy_of(ada, *destination).inner_added().subscribe(*copy, [&](Object&) { signals.emplace_back("added"); });
    copy->outer_changed().subscribe(*copy, [&](Object&) { signals.push_back(std::to_string(gem_copy->number)); });

    item.move_to(*destination);
    gem.number = 7;
    converge(match);
    CHECK(item.net_guid() == guid);
    CHECK(copy == ada.find(item));
    CHECK(copy->outer() == ada.find(*destination));
    CHECK(gem_copy->outer() == copy.get());
    CHECK(copy_of(ada, thing).target.get() == gem_copy.get());
    CHECK(signals == Lines{"removed", "added", "7"});
    CHECK(count_lines(take_journal(ada), {"target"}) == 0);
    CHECK_THROWS_WITH(copy->move_to(copy_of(ada, thing)), ContainsSubstring("only the authority"));

    gem.number = 8;
    match.join("bob");
    converge(match);
    CHECK(gem_copy->number == 8);
}

TEST_CASE_METHOD(Storeroom, "A subobject outlives the actor that it left in that actor's last tick") {
    const Ref<Tag> copy = copy_of(ada, item);
    Thing& heir = GENERATE(false, true) ? chest : match.world().spawn<Thing>();
    item.move_to(heir);
    thing.destroy();
    converge(match);
    CHECK(copy->outer() == ada.find(heir));
}

TEST_CASE_METHOD(Storeroom, "A moved subsystem changes collections on the client without another init") {
    auto& first = thing.add_component<Referee>();
    auto& second = chest.add_component<Referee>();
    Score& score = *first.subsystem<Score>();
    calm();
    const Ref<Score> copy = copy_of(ada, score);
    second.remove_subsystem<Score>();
    score.move_to(second);
    score.total = 5;
    converge(match);
    CHECK(copy_of(ada, first).subsystem<Score>() == nullptr);
    CHECK(copy == copy_of(ada, second).subsystem<Score>());
    const Lines journal = take_journal(ada);
    CHECK(count_lines(journal, {"init Score"}) == 1);
    CHECK(count_lines(journal, {"uninit Score"}) == 1);
    CHECK(count_lines(journal, {"total 0 to 5"}) == 1);
}

TEST_CASE_METHOD(Storeroom, "A client that sees one end of a move sees the subobject go or come") {
    auto& part = thing.add_component<Part>();
    chest.set_relevance(Relevance::owner_only());
    thing.target = Ref<Object>(part);
    calm();
    const Wiretap wiretap(ada);
    part.move_to(chest);
    part.text = std::string("hidden away");
    converge(match);
    CHECK(ada.find(part) == nullptr);
    CHECK(copy_of(ada, thing).target.get().state() == sheaf::RefState::pending);
    CHECK(count_lines(take_journal(ada), {"part irrelevant"}) == 1);
    CHECK_FALSE(wiretap.heard("hidden away"));

    part.move_to(thing);
    converge(match);
    CHECK(count_lines(take_journal(ada), {"part begins with hidden away"}) == 1);
    CHECK(copy_of(ada, thing).target.get() == &copy_of(ada, part));
}

TEST_CASE_METHOD(Storeroom, "A moved subobject's conditions follow its new actor") {
    thing.set_owning_connection(&ada.connection());
    const MatchClient& bob = match.join("bob");
    chest.set_owning_connection(&bob.connection());
    thing.set_subobject_visibility(item, sheaf::Visibility::owner_only);
    calm();
    item.move_to(chest);
    converge(match);
    CHECK(ada.find(item) == nullptr);
    CHECK(bob.find(item) != nullptr);
}

TEST_CASE_METHOD(Storeroom, "Reliable calls to a moving subobject run once each, on a bad link") {
    auto& part = thing.add_component<Part>();
    calm();
    ada.set_link(bad_link());
    for (int number = 0; number < 60; ++number) {
        part.call<&Part::ring>(number);
        if (number % 2 == 0) part.move_to(part.outer() == &thing ? chest : thing);
        match.step(static_cast<std::size_t>(number % 3));
    }
    converge(match);
    const Lines journal = take_journal(ada);
    for (int number = 0; number < 60; ++number)
        CHECK(count_lines(journal, {"ring " + std::to_string(number) + " "}) == 1);
    CHECK(count_lines(journal, {"part "}) == 0);
}

TEST_CASE_METHOD(Storeroom, "200 moves from a busy bag at 20% loss never show an item twice or nowhere") {
    std::vector<Tag*> items{&item};
    while (items.size() < 200) items.push_back(&thing.create_subobject<Tag>());
    calm();
    const std::vector<Tag*> copies = copy_of(ada, thing).inners<Tag>();
    const std::vector<Ref<Tag>> held(copies.begin(), copies.end());
    const Thing& own_bag = copy_of(ada, thing);
    const Thing& own_chest = copy_of(ada, chest);
    ada.set_link({.loss = 0.2, .delay = 40ms});
    const auto is_whole = [&] {
        return std::ssize(own_chest.inners<Tag>()) == own_chest.x &&
               std::ssize(own_bag.inners<Tag>()) == 200 - own_chest.x;
    };
    int torn = 0;
    own_chest.x.subscribe(own_chest, [&](int /*previous*/) { torn += is_whole() ? 0 : 1; });
    for (Tag* each : items) {
        each->move_to(chest);
        chest.x += 1;
        for (int step = 0; step < 2; ++step) {
            thing.label = std::string(static_cast<std::size_t>(chest.x * 53 % 1500), static_cast<char>('a' + step));
            match.step();
            torn += is_whole() ? 0 : 1;
        }
    }
    CHECK(own_chest.x > 150);
    converge(match);
    CHECK(torn == 0);
    CHECK(std::ranges::count_if(held, [&](const Ref<Tag>& each) { return each && each->outer() == &own_chest; }) ==
          200);
}

TEST_CASE_METHOD(Storeroom, "Random moves among nested subobjects keep each copy, on a bad link") {
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    std::vector<Object*> places{&thing, &chest, &match.world().spawn<Thing>(), &item};
    while (places.size() < 10) places.push_back(&places[random() % places.size()]->create_subobject<Tag>());
    calm();
    std::vector<Ref<Object>> copies;
    for (const Object* each : places) copies.emplace_back(ada.find(*each));
    ada.set_link(bad_link());
    for (int round = 0; round < 300; ++round) {
        auto& moved = static_cast<Tag&>(*places[3 + random() % 7]);
        Object& destination = *places[random() % places.size()];
        if (!destination.path().starts_with(moved.path())) moved.move_to(destination);
        moved.number += 1;
        match.step(random() % 3);
    }
    converge(match);
    for (std::size_t index = 0; index < places.size(); ++index) CHECK(copies[index]->path() == places[index]->path());
}

TEST_CASE_METHOD(Storeroom, "A chest larger than a packet reaches a joiner while an item leaves it on every tick") {
    std::vector<Part*> parts;
    while (parts.size() < 200) (parts.emplace_back(&chest.add_component<Part>()))->text = std::string(40, 'p');
    thing.set_relevance(Relevance::owner_only());
    MatchClient& bob = match.begin_join("bob");
    bob.set_link({.loss = 0.2, .delay = 100ms});
    for (; !parts.empty() && bob.find(chest) == nullptr; parts.pop_back()) {
        parts.back()->move_to(thing);
        match.step();
    }
    CHECK_FALSE(parts.empty());
    converge(match);
}

class Stash : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Stash, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::favourite>("favourite"); }

public:
    Replicated<Ref<Tag>> favourite;
};

SHEAF_MODULE(stashes, module) {
    module.add<Stash>();
}

TEST_CASE("A reference finds a subobject that was carried across a travel, even if that was out of view meanwhile") {
    Stage stage({.modules = {game_module(), stashes_module()}, .levels = {yard()}});
    Stash& stash = *stage.match.game().subsystem<Stash>();
    auto& item = stage.thing.create_subobject<Tag>();
    stash.favourite = Ref<Tag>(item);
    stage.calm();
    item.move_to(stash);
    stage.match.game().travel(yard());
    stage.match.step();
    auto& chest = stage.match.world().spawn<Thing>();
    chest.set_relevance(Relevance::owner_only());
    item.move_to(chest);
    stage.match.settle();
    chest.set_relevance(Relevance::always());
    converge(stage.match);
    CHECK(copy_of(stage.ada, stash).favourite.get().get() == &copy_of(stage.ada, item));
}

}  // namespace moves
