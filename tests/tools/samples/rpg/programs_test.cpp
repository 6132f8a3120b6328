#include "catch.hpp"
#include "child.hpp"
#include "temp_folder.hpp"

#include <sheaf/readers/dump_reader.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

namespace rpg_programs_test {

using namespace process;
using sheaf::detail::DumpedObject;
using sheaf::detail::StateDump;

/// A copy of the RPG's build, which a test may change, and a folder for its save and its dumps.
struct Installation : support::TempFolder {
    Installation() {
        const std::filesystem::path built(RPG_MODULE);
        std::filesystem::copy_file(built, module);
        std::filesystem::copy(built.parent_path() / "rpg.content", path("rpg.content"),
                              std::filesystem::copy_options::recursive);
    }

    /// One more byte at its end makes it another build, which each side must really load.
    void rebuild() const { std::ofstream(module, std::ios::binary | std::ios::app) << '\0'; }

    [[nodiscard]] Words flags_for(const std::string& side) const {
        return {"--module", module, "--strict", "--link", "loss=5%,delay=20ms", "--dump-state", path(side)};
    }

    std::string module = path("librpg.so");
};

/// A server with a save, and its two players.
struct Session {
    Session(const Installation& game, const Words& player_flags)
        : folder(game),
          server(game.flags_for("server") +
                 Words{"--save", game.path("world.save"), "--autosave", "0.1", "--tick-rate", "60"}),
          ada(server, "ada", game.flags_for("ada") + player_flags),
          bob(server, "bob", game.flags_for("bob") + player_flags + Words{"--login", "calling=mage"}) {}

    /// Ends the match, checks that all sides agree, and gives the server's dump.
    StateDump finish() {
        server.type("quit\n");
        for (Child* side : std::initializer_list<Child*>{&server, &ada, &bob}) {
            const int exit_code = side->wait();
            CAPTURE(side->out(), side->err());
            REQUIRE(exit_code == 0);
            CHECK_THAT(side->out() + side->err(), !ContainsSubstring("error") && !ContainsSubstring("warning"));
        }
        for (const char* player : {"ada", "bob"})
            CHECK(sheaf::detail::compare_dumps(folder.read("server"), folder.read(player)) == Words{});
        std::string error;
        return sheaf::detail::read_dump(folder.read("server"), sheaf::NetRole::authority, error).value();
    }

    const Installation& folder;
    ServerChild server;
    ClientChild ada;
    ClientChild bob;
};

sheaf::Value property_of(const DumpedObject& object, const std::string& name) {
    const auto found = std::ranges::find(object.properties, name, &sheaf::Value::Field::name);
    REQUIRE(found != object.properties.end());
    return found->value;
}

std::string text_of(const DumpedObject& object, const std::string& name) {
    return std::get<std::string>(property_of(object, name).data);
}

/// What a restart must keep, without the GUIDs, which it does not. A hero goes by its calling.
struct Belongings {
    explicit Belongings(const StateDump& dump) {
        const auto name_of = [](const DumpedObject& actor) {
            return actor.class_name == "Hero" ? text_of(actor, "calling") : actor.path;
        };
        for (const auto& [guid, object] : dump.objects) {
            if (object.class_name == "Item")
                items[text_of(object, "kind")].insert(name_of(dump.objects.at(dump.objects.at(object.outer).outer)));
            if (object.class_name == "Hero") values[name_of(object)] = property_of(object, "gold");
            if (object.class_name == "Shop") values["shelf"] = property_of(object, "shelf");
            if (object.class_name == "PartySubsystem") values["parties"] = property_of(object, "party_by_player");
        }
    }

    std::map<std::string, std::multiset<std::string>> items;  ///< The holders, by the kind of item.
    std::map<std::string, sheaf::Value> values;
};

TEST_CASE("the RPG is reloaded under two bots over UDP, and a restart has the same world and players") {
    const Installation game;
    Session first(game, {"--bot"});
    for (Child* bot : {&first.ada, &first.bob}) bot->wait_for("welcome, ");
    first.server.type("give ada crown\n");
    first.ada.wait_for("you gain the lost crown");
    game.rebuild();
    first.server.type("reload rpg\n");
    for (Child* bot : {&first.ada, &first.bob}) {
        bot->wait_for("reloaded the module rpg");
        bot->wait_for("it is back from the dungeon");
    }
    const Belongings before(first.finish());

    // The shop had five potions, the mage and the far chest one each. That chest has the other crown.
    CHECK(before.items.at("items/potion").size() == 7);
    CHECK(before.items.at("items/crown") == std::multiset<std::string>{"callings/knight", "rpg/camp/cave_chest"});
    for (const char* kind : {"items/axe", "items/staff", "items/rope"}) CHECK(before.items.at(kind).size() == 1);
    CHECK(before.items.at("items/ring").size() >= 2);

    Session second(game, {});
    for (Child* player : {&second.ada, &second.bob}) player->wait_for("welcome, ");
    const Belongings after(second.finish());
    CHECK(after.items == before.items);
    CHECK(after.values.size() == 4);
    for (const auto& [name, value] : before.values) {
        CAPTURE(name);
        CHECK(after.values.at(name) == value);
    }
}

}  // namespace rpg_programs_test
