#include "temp_folder.hpp"

#include <sheaf/testing.hpp>

#include <tables.md.hpp>

namespace docs::tables {

TEST_CASE("tables.md: a row replicates, and a client with other values cannot join") {
    const std::string items = "format = 1\n[axe]\nprice = 40\nupgrade = \"battle_axe\"\n[battle_axe]\nprice = 120";
    const support::TempFolder content;
    content.write("tables/items.toml", items);
    sheaf::testing::Match match({.modules = {armoury_module()}, .content_dirs = {content.root()}});
    auto& warrior = match.world().spawn<Warrior>();
    const sheaf::testing::MatchClient& ada = match.join("ada");
    match.settle();
    CHECK(ada.find(warrior)->weapon->price == 40);

    warrior.improve();
    warrior.improve();
    match.settle();
    CHECK(ada.find(warrior)->weapon->price == 120);
    CHECK(ada.find(warrior)->weapon.get() == warrior.weapon.get());

    content.write("tables/items.toml", items + "0");
    CHECK_THAT(match.join("bob").reason(), ContainsSubstring("table") && ContainsSubstring("items"));
}

}  // namespace docs::tables
