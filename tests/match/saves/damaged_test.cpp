#include "realm.hpp"

#include <random>

namespace saves::damaged_test {

Records rich_save(Rig& rig) {
    rig.join("ada");
    Crate& crate = add_crate(rig.world().add_level("cave", {.group = "red"}), 1, &hero_of(rig, "ada"));
    crate.links = {Ref(add_item(crate, 2)), Ref(rig.world().spawn<Pet>(&hero_of(rig, "ada")))};
    crate.set_relevance(sheaf::Relevance::group() | sheaf::Relevance::within(5));
    crate.set_subobject_visibility(*crate.lock, sheaf::GroupOnly("party"));
    rig.placed<Door>("gate").perks->add_subsystem<Luck>();
    rig.placed<Rock>("rock").destroy();
    return rig.records();
}

Records::iterator find_record(Records& records, std::string_view text, std::string_view section) {
    return std::ranges::find_if(records, [&](const auto& each) {
        return each.second.section == section && each.second.data.find(text) != std::string::npos;
    });
}

TEST_CASE("a save with a damaged or a missing record is refused, and the message names it") {
    Rig rig(realm());
    Records records = rich_save(rig);
    const auto crate = find_record(records, "Crate", "world/town");
    const std::string id = std::to_string(crate->first);
    SECTION("cut short") {
        crate->second.data.pop_back();
        CHECK_THROWS_WITH(rig.start(records), ContainsSubstring("record " + id + " is damaged"));
    }
    SECTION("missing") {
        records.erase(crate);
        CHECK_THROWS_WITH(rig.start(records), ContainsSubstring("record " + id + ", which is missing"));
    }
    SECTION("nested without end") {
        crate->second.data += std::string(1'000'000, '\x0b');
        crate->second.data.erase(crate->second.data.size() - 1'000'001, 1);
        CHECK_THROWS_WITH(rig.start(records), ContainsSubstring("record " + id + " is damaged"));
    }
}

TEST_CASE("a player whose record is damaged is refused, and it stays as it is") {
    Rig rig(realm());
    Records records = rich_save(rig);
    sheaf::SaveRecord& hero = find_record(records, "Hero", "name/ada")->second;
    hero.data.pop_back();
    rig.start(records);
    CHECK_THAT(rig->join("ada").reason(), ContainsSubstring("saved state"));
    rig.join("bob");
    CHECK(rig.records().at(hero.id) == hero);
}

TEST_CASE("a world that cannot be read ends the match, and the save stays as it was") {
    Rig rig(realm());
    rig.travel("field");
    rig.world().spawn<Banner>();
    Records records = rig.records();
    find_record(records, "Door", "world/town")->second.data.pop_back();
    rig.start(records);
    records = rig.records();
    REQUIRE(rig->game().travel("town"));
    rig->step();
    CHECK_THAT(rig->engine().failure().value_or(""), ContainsSubstring("cannot load the level town"));
    static_cast<void>(rig->server().save());
    CHECK(static_cast<OpenStore&>(*rig.options.save_store).records == records);
}

/// Changes a record in a way that often leaves it well formed.
void forge(Records& records, std::mt19937& random) {
    const auto pick = [&]() -> sheaf::SaveRecord& {
        return std::next(records.begin(), static_cast<std::ptrdiff_t>(random() % records.size()))->second;
    };
    std::string& data = pick().data;
    const std::string other = pick().data;
    // A record begins with its outer, order, origin and tombstone flag, which take two bytes each in a small save.
    constexpr std::size_t head = 8;
    switch (random() % 5) {
        case 0: data[1] = other[1]; break;
        case 1: data[5] = static_cast<char>(random() % 5); break;
        case 2: data[7] = 1; break;
        case 3: data = data.substr(0, head) + other.substr(head); break;
        default: data[random() % data.size()] = static_cast<char>(random() % 16);
    }
}

TEST_CASE("a forged save is refused, or gives a match whose own save loads") {
    Rig rig(realm());
    const Records sound = rich_save(rig);
    std::mt19937 random(1);
    int accepted = 0;
    for (int attempt = 0; attempt < 80; ++attempt) {
        CAPTURE(attempt);
        Records records = sound;
        forge(records, random);
        try {
            rig.start(records);
            rig->join("ada");
            rig->step(2);
        } catch (const std::exception&) {
            continue;
        }
        ++accepted;
        rig.restart();
    }
    CHECK(accepted > 20);
}

}  // namespace saves::damaged_test
