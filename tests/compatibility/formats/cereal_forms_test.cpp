#include "armoury.hpp"
#include "catch.hpp"
#include "temp_folder.hpp"

#include <sheaf/client/replay_player.hpp>
#include <sheaf/core/detail/value_tree.hpp>
#include <sheaf/readers/dump_reader.hpp>
#include <sheaf/testing.hpp>

#include <cereal/types/atomic.hpp>
#include <cereal/types/unordered_map.hpp>

#include <fstream>
#include <sstream>

namespace armoury {

using Lines = std::vector<std::string>;

struct Sealed {
    explicit Sealed(int number) : seal(number) {}
    int seal;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(seal));
    }
    template <class Archive>
    static void load_and_construct(Archive& archive, cereal::construct<Sealed>& construct) {
        int seal;
        archive(CEREAL_NVP(seal));
        construct(seal);
    }
};

struct Ghost : virtual Body {
    template <class Archive>
    void serialize(Archive& archive) {
        archive(cereal::virtual_base_class<Body>(this));
    }
};

/// It has no initialisers.
struct Cell {
    int x;
    int y;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(x), CEREAL_NVP(y));
    }
};

struct Squire : Body {
    int age = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(static_cast<Body&>(*this), CEREAL_NVP(age));
    }
};

struct Tally {
    std::vector<int> notches;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(notches);
    }
};

struct Oddments {
    std::unique_ptr<Sealed> sealed;
    std::map<int, Ghost> ghosts;
    std::map<int, Cell> cells;
    std::unordered_map<int, Blade> hashed;
    std::vector<std::monostate> nothings;
    std::variant<sheaf::Ref<Rack>, std::string> label;
    Squire squire;
    Tally tally;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(sealed), CEREAL_NVP(ghosts), CEREAL_NVP(cells), CEREAL_NVP(hashed), CEREAL_NVP(nothings),
                CEREAL_NVP(label), CEREAL_NVP(squire), CEREAL_NVP(tally));
    }
};

class Drawer : public Rack {
    SHEAF_CLASS(Drawer, Rack);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.property<&Self::odd>("odd");
        type.field<&Self::pause>("pause");
        type.field<&Self::count>("count");
    }

public:
    sheaf::Replicated<Oddments> odd;
    sheaf::Seconds pause{3};
    std::atomic<int> count = 4;
};

class Equip : public sheaf::FeatureAction {
    SHEAF_CLASS(Equip, sheaf::FeatureAction);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.field<&Self::kit>("kit"); }

    sheaf::Result<void> on_activate() override {
        game_instance()->current_world()->spawn<Rack>().kit = std::move(kit);
        return {};
    }

public:
    Kit kit;
};

SHEAF_MODULE(armoury, module) {
    module.add<Rack, Drawer, Equip>();
}

template <class T>
sheaf::Value tree(const T& value) {
    return sheaf::detail::to_value([&](sheaf::detail::ValueWriter& out) { write_value(out, value); },
                                   [](const sheaf::detail::AnchorPtr&) { return sheaf::Value{}; });
}

struct Levels {
    sheaf::Result<sheaf::LevelDescription> read(const std::string& values) const {
        const std::string start = "format = 1\n[[actor]]\nname = 'drawer'\nclass = 'Drawer'\n";
        return sheaf::load_level(engine, folder.write("level.toml", start + values));
    }
    const Drawer& open(const std::string& values) {
        const auto level = read(values);
        if (!level) FAIL(level.error());
        return *engine.open_level(*level).find_actor<Drawer>();
    }
    const Kit& kit(const std::string& members) { return open("kit = {" + members + "}").kit.get(); }
    std::string error(const std::string& values) const {
        const auto level = read(values);
        return level ? "accepted" : level.error().substr(level.error().find("Drawer."));
    }

    support::TempFolder folder;
    sheaf::Engine engine{{.modules = {armoury_module()}, .content_dirs = {folder.root()}}};
};

const std::string plain_kit = R"(
kit.squad = { ada = { hp = 3, armour = 4 }, bob = [5, 6] }
kit.marks = [8, 7]
kit.blades = [{ edge = 1, rune = 2 }, [3, 4]]
kit.names = ["x", "y"]
kit.turns = [9, 10]
kit.code = [11, 12]
kit.lock = "riddle"
kit.tag = [13, "z"]
kit.chain = { weight = 14, next = { weight = 15, next = {} } }
kit.delay = 250
kit.forged = 16
kit.flags = 0b0101
kit.spin = [17, 18]
kit.rank = 19
kit.span = { start = 20 }
)";

TEST_CASE_METHOD(Levels, "Levels and features give cereal's types as a person would write them") {
    CHECK(tree(open(plain_kit).kit.get()) == tree(full_kit()));
    CHECK(kit("flags = '101'").flags == 5);
    CHECK(std::get<int>(kit("lock = 3").lock) == 3);
    CHECK(std::get<float>(kit("lock = 3.0").lock) == 3);
    CHECK(std::get<Body>(kit("lock = { hp = 2 }").lock).hp == 2);
    CHECK(kit("lock = {}").lock.index() == 0);
    CHECK(open("pause = 0.25").pause.count() == 0.25);
    CHECK(open("count = 9").count == 9);
    CHECK(open("odd.sealed = { seal = 6 }").odd->sealed->seal == 6);
    CHECK(open("odd.ghosts = { 1 = { hp = 2 }, 3 = { hp = 4 } }").odd->ghosts.at(3).hp == 4);
    CHECK(open("odd.squire = { hp = 2, age = 3 }").odd->squire.hp == 2);
    CHECK(open("odd.tally = [1, 2]").odd->tally.notches == std::vector{1, 2});
    CHECK(std::get<0>(open("odd.label = 'drawer'").odd->label).get() != nullptr);
    CHECK(std::get<1>(open("odd.label = 'socks'").odd->label) == "socks");

    folder.write("features/equip.toml", "format = 1\n[[action]]\nclass = 'Equip'" + plain_kit);
    const sheaf::World& world = engine.open_level({});
    REQUIRE(world.game_instance()->subsystem<sheaf::FeatureManager>()->activate("equip"));
    CHECK(tree(world.find_actor<Rack>()->kit.get()) == tree(full_kit()));
}

TEST_CASE_METHOD(Levels, "A file may still spell each type as cereal saves it") {
    const std::string spelled_out = R"(
kit.squad = [["ada", [{ hp = 3 }, 4]], { key = "bob", value = [[5], 6] }]
kit.marks = [7, 8]
kit.blades = [{ cereal_class_version = 2, edge = 1, rune = 2 }, [3, 4]]
kit.names = ["x", "y"]
kit.turns = [[9, 10]]
kit.code = [11, 12]
kit.lock = { index = 3, data = "riddle" }
kit.tag = { tuple_element0 = 13, tuple_element1 = "z" }
kit.chain.ptr_wrapper = { valid = 1, data = [14, [[1, [15, [[0]]]]]] }
kit.delay = { count = 250 }
kit.forged = [[16]]
kit.flags = { type = 0, data = 5 }
kit.spin = { real = 17, imag = 18 }
kit.rank = [19]
kit.span = [20, 3]
)";
    CHECK(tree(open(spelled_out).kit.get()) == tree(full_kit()));
    CHECK(open("odd.tally = [[1, 2]]").odd->tally.notches == std::vector{1, 2});
    CHECK(kit("blades = [[7]]").blades.at(0).edge == 7);
}

TEST_CASE_METHOD(Levels, "What a file leaves out keeps its default, also where a load function has a local variable") {
    CHECK(tree(kit("delay = {}, forged = {}, flags = {}, spin = {}, span = {}, turns = {}")) == tree(Kit()));
    CHECK(kit("spin = { imag = 7 }").spin == std::complex<float>(1, 7));
    CHECK(kit("span = { length = 1 }").span.last == 3);
    CHECK(kit("squad.ada.armour = 2").squad.at("ada").hp == 10);
    CHECK(open("pause = {}").pause.count() == 3);
    CHECK(open("count = {}").count == 4);
    CHECK(open("odd.cells = { 1 = { x = 5, y = 6 }, 2 = { x = 7 } }").odd->cells.at(2).y == 0);
}

TEST_CASE_METHOD(Levels, "A mistake in one of cereal's types names its place") {
    CHECK(error("kit.delay = 'soon'") == "Drawer.kit.delay: expected a whole number, found the text \"soon\"");
    CHECK(error("kit.flags = 16") == "Drawer.kit.flags: 16 is outside its range, 0 to 15");
    CHECK(error("kit.flags = '12'") == "Drawer.kit.flags: expected at most 4 digits, each 0 or 1");
    CHECK(error("kit.lock = true") == "Drawer.kit.lock: expected one of the variant's alternatives, found true");
    CHECK(error("kit.squad.ada = { hp = 1, armor = 2 }") ==
          "Drawer.kit.squad.ada: it has no member \"armor\"; did you mean armour?");
    CHECK(error("kit.chain.next.weight = 'x'") ==
          "Drawer.kit.chain.next.weight: expected a whole number, found the text \"x\"");
    CHECK_THAT(error("odd.sealed = { ptr_wrapper = { valid = 1 } }"), ContainsSubstring("it needs the member data"));
    CHECK_THAT(error("odd.sealed = { ptr_wrapper = { valid = 1, data = {} } }"), ContainsSubstring("member seal"));
}

TEST_CASE_METHOD(Levels, "A long chain of pointers in a file is read without trying every combination of spellings") {
    std::string path = "kit.chain";
    for (int link = 0; link < 26; ++link) path += ".next";
    CHECK(error(path + ".weight = 1") == "accepted");
    CHECK_THAT(error(path + ".weight = true"), ContainsSubstring("expected a whole number"));
}

TEST_CASE("cereal's types reach a client and a replay, and give equal dumps") {
    const support::TempFolder folder;
    std::string dump;
    {
        sheaf::testing::Match match(
            {.modules = {armoury_module()},
             .configure_server = [&](sheaf::ServerOptions& server) { server.record_file = folder.path("replay"); }});
        auto& drawer = match.world().spawn<Drawer>();
        const sheaf::testing::MatchClient& ada = match.join("ada");
        match.settle();
        drawer.fill();
        Oddments& odd = drawer.odd.edit();
        odd.sealed = std::make_unique<Sealed>(6);
        odd.nothings.resize(1000);
        for (int key = 0; key < 5; ++key) {
            odd.ghosts[key].hp = key;
            odd.hashed[key] = {key, key};
        }
        match.settle();

        const Drawer& copy = *ada.find(drawer);
        CHECK(tree(copy.kit.get()) == tree(full_kit()));
        CHECK(copy.shown.at("draw") == 40ms);
        CHECK(copy.odd->ghosts.at(4).hp == 4);
        CHECK(copy.odd->nothings.size() == 1000);
        dump = match.server().dump_state();
        CHECK(sheaf::detail::compare_dumps(dump, ada.client().dump_state()) == Lines{});
    }
    sheaf::ReplayPlayer player({.file = folder.path("replay"), .modules = {armoury_module()}});
    player.seek(player.last_tick());
    CHECK(sheaf::detail::compare_dumps(dump, player.dump_state()) == Lines{});
}

TEST_CASE("A replay and a dump of Sheaf 0.1.0 that hold cereal's types still open whole") {
    Lines warnings;
    sheaf::ReplayOptions options{.file = SAMPLES "/armoury.replay", .modules = {armoury_module()}};
    options.log_sink = [&](sheaf::LogLevel level, std::string_view text) {
        if (level >= sheaf::LogLevel::warning) warnings.emplace_back(text);
    };
    sheaf::ReplayPlayer player(options);
    player.seek(player.last_tick());

    const Rack& rack = *player.world()->find_actor<Rack>();
    CHECK(tree(rack.kit.get()) == tree(full_kit()));
    CHECK(rack.shelves.at({1, 2}).at(3).armour == 5);
    CHECK(rack.shown.at("draw") == 40ms);
    CHECK(warnings == Lines{});
    std::ostringstream dump;
    dump << std::ifstream(SAMPLES "/armoury.json").rdbuf();
    CHECK(sheaf::detail::compare_dumps(dump.str(), player.dump_state()) == Lines{});
}

}  // namespace armoury
