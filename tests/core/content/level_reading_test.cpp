#include "content_rig.hpp"

namespace level_reading {
using namespace content_rig;

constexpr std::string_view every_kind = R"(format = 1
[[actor]]
name = "chest"
class = "Chest"
properties.name = "Truhe \"groß\""
location = [1, -2.5, 3e2]
rotation = [0, -90, 0]
owner = "Tür 1"
slots = 255
wood = 1
weight = {}
prices = { ale = 2, bread = 1 }
loot = [{ item = "gem", count = 3 }, { item = "key" }, ["coin", 7]]
runes = { 10 = "ten", -2 = "minus two" }
gate = "Tür 1"
key_for = "Tür 1/lock"
kind = "Office"
guard = "Villager"

[[actor]]
name = "Tür 1"
class = "Gate"
open = true
health = 40.0
width = 9.9
[actor.lock]
code = 1234
)";

TEST_CASE("a level file sets every kind of value") {
    Rig rig(GENERATE(NetMode::dedicated_server, NetMode::client));
    const World& world = rig.engine.open_level(*rig.read(every_kind));
    const Chest& chest = *world.find_actor<Chest>();
    const Gate& gate = *world.find_actor<Gate>();

    CHECK(gate.path() == "game/test/Tür 1");
    CHECK(gate.open.get());
    CHECK(gate.health.get() == 40);
    CHECK(gate.width.get() == 9.9F);
    CHECK(gate.lock->code == 1234);
    CHECK(chest.label == "Truhe \"groß\"");
    CHECK(chest.location.get() == Vec3(1, -2.5, 300));
    CHECK(chest.rotation.get() == Rotator{0, -90, 0});
    CHECK(chest.scale.get() == Vec3(1));
    CHECK(chest.slots == 255);
    CHECK(chest.wood == Wood::pine);
    CHECK_FALSE(chest.weight.has_value());
    CHECK(chest.prices == std::map<std::string, int>{{"ale", 2}, {"bread", 1}});
    CHECK(chest.loot.get() == std::vector<Loot>{{"gem", 3}, {"key", 1}, {"coin", 7}});
    CHECK(chest.runes.get() == std::map<int, std::string>{{-2, "minus two"}, {10, "ten"}});
    CHECK(chest.gate.get().get() == &gate);
    CHECK(chest.key_for.get() == gate.lock.get());
    CHECK(chest.kind.get() == rig.engine.find_class("Office"));
    CHECK(chest.guard.name() == "Villager");
    CHECK(chest.owner() == &gate);
}

TEST_CASE("an actor inherits through an owner that the file gave it") {
    Rig rig;
    const World& world = rig.engine.open_level(*rig.read(every_kind));
    world.find_actor<Gate>()->set_group("red");
    CHECK(world.find_actor<Chest>()->group() == "red");
}

TEST_CASE("long text keeps its characters and reads alike with either line end") {
    const std::string end = GENERATE("\n", "\r\n");
    Rig rig;
    const std::string start = "format = 1\n[[actor]]\nname = 'c'\nclass = 'Chest'\nproperties.name = ";
    const World& world = rig.engine.open_level(*rig.read(start + R"("""宝\)" + end + "  、é" + end + R"(😀""")"));
    CHECK(world.find_actor<Chest>()->label == "宝、é\n😀");
}

TEST_CASE("a line-ending backslash trims only ASCII blanks") {
    Rig rig;
    const std::string start = "format = 1\n[[actor]]\nname = 'c'\nclass = 'Chest'\nproperties.name = ";
    const World& world = rig.engine.open_level(*rig.read(start + "\"\"\"a\\\n \u3000b\"\"\""));
    CHECK(world.find_actor<Chest>()->label == "a\u3000b");
}

TEST_CASE("a checksum covers the content and not its spelling") {
    Rig rig;
    const auto checksum = [&](std::string_view bytes) { return rig.read(bytes)->checksum; };
    const std::string start = "format = 1\n[[actor]]\nname = \"é\"\nclass = \"Gate\"\n";
    const std::uint64_t plain = checksum(start + "width = 2.0\nlocation = [0.0, 0.0, 1.5]\nlock.code = 16\n");

    CHECK(plain ==
          checksum("\xef\xbb\xbf# Tor\r\nformat=1\r\n\r\n[[ actor ]] # one\r\n\tclass='Gate'\r\nname='\xc3\xa9'\r\n"
                   "location = [\r\n  0, # x\r\n  -0.0,\r\n  15e-1,\r\n]\r\nwidth = 2\r\n[actor.lock]\r\ncode = 0x10"));
    CHECK(plain == checksum(R"(format = 1
actor = [{ name = "\u00e9", class = """Gate""", properties = { width = +2, location = [0, 0, 1.50] }, lock = { code = 1_6 } }])"));

    CHECK(plain != checksum(start + "width = 2.5\nlocation = [0.0, 0.0, 1.5]\nlock.code = 16\n"));
    CHECK(plain != checksum(start + "width = 2.0\nlocation = [0.0, 1.5, 0.0]\nlock.code = 16\n"));
    CHECK(plain != checksum(start + "width = 2.0\nlocation = [0.0, 0.0, 1.5]\nlock.code = 17\n"));
    CHECK(plain != checksum(start + "width = 2.0\nlocation = [0.0, 0.0, 1.5]\n"));
}

TEST_CASE("both sides read one level, though only the server has its game mode") {
    Rig server(NetMode::dedicated_server);
    Rig client(NetMode::client);
    CHECK(server.open("square").level().checksum() == client.open("square").level().checksum());
    CHECK(server.engine.find_object("town/square/mode") != nullptr);
    CHECK(client.engine.find_object("town/square/mode") == nullptr);
    CHECK(client.engine.find_object("town/square/north_gate/lock") != nullptr);
}

TEST_CASE("a level is looked up in content folders and then in modules") {
    Rig rig;
    CHECK(load_level(rig.engine, "square")->package == "town");
    CHECK(load_level(rig.engine, town_module().content_dir + "/levels/square.toml")->package == "town");

    rig.folder.write("square.toml", "format = 1");
    CHECK(load_level(rig.engine, "square")->package == "game");
    CHECK(load_level(rig.engine, "square")->actors.empty());

    rig.folder.write("levels/square.toml", every_kind);
    CHECK(load_level(rig.engine, "square")->actors.size() == 2);
    CHECK(load_level(rig.engine, "square")->name == "square");

    CHECK(load_level(rig.engine, "empty")->actors.empty());
    CHECK(load_level(rig.engine, "sqare").error() == "there is no level named \"sqare\"; did you mean square?");
}

TEST_CASE("a level name from a peer is never a path") {
    Rig rig;
    const std::string file = rig.folder.write("levels/deep/secret.toml", "format = 1");
    rig.folder.write("secret.toml", "format = 1");
    REQUIRE(load_level(rig.engine, file));
    for (const std::string& name : {file, std::string("deep/secret"), std::string("../secret"), std::string(".."),
                                    std::string(), std::string("secret.toml\0", 12), std::string(300, 'a')}) {
        CHECK_THAT(load_level_by_name(rig.engine, name).error(), ContainsSubstring("cannot be a level's name"));
    }
}

TEST_CASE("travel by name opens the level at the end of the tick, or keeps the world") {
    Rig rig;
    GameInstance& game = *rig.open().game_instance();
    CHECK_THAT(game.travel("nowhere").error(), ContainsSubstring("no level named \"nowhere\""));
    rig.tick();
    CHECK(game.current_world()->level().name() == "empty");
    REQUIRE(game.travel("square"));
    rig.tick();
    CHECK(game.current_world()->level().name() == "square");
}

}  // namespace level_reading
