#include "content_rig.hpp"

#include <sheaf/core/detail/commands.hpp>
#include <sheaf/core/detail/file_check.hpp>
#include <sheaf/serialize.hpp>

namespace tables {
using namespace content_rig;

struct Ware {
    int price = 1;
    std::vector<std::string> tags;
    Row<Ware> upgrade;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(price), CEREAL_NVP(tags), CEREAL_NVP(upgrade));
    }
};

class Stall : public Actor {
    SHEAF_CLASS(Stall, Actor);
    static void describe(ClassBuilder<Self>& type) {
        type.property<&Self::offer>("offer");
        type.command<&Self::price_of>("price");
    }
    std::string price_of(Row<Ware> ware) const { return std::to_string(ware->price); }

public:
    Replicated<Row<Ware>> offer;
};

SHEAF_MODULE(market, module) {
    module.add<Stall>().table<Ware>("wares");
}

constexpr const char* two_wares = "format = 1\n[sword]\nprice = 30\n[axe]\ntags = ['sharp']\nupgrade = 'sword'\n";

struct Market : Rig {
    Table<Ware> load(std::string_view file) {
        folder.write("tables/wares.toml", file);
        engine.load_module(market_module());
        return engine.table<Ware>("wares");
    }
};

TEST_CASE_METHOD(Market, "a table has its file's rows, which may name each other") {
    const Table<Ware> wares = load(two_wares);
    const Row<Ware> axe = wares.find("axe");
    CHECK((wares.rows() == std::vector{axe, wares.find("sword")}));
    CHECK(axe.name() == "axe");
    CHECK(axe->price == 1);
    CHECK(axe->tags == Lines{"sharp"});
    CHECK(axe->upgrade->price == 30);
    CHECK_FALSE(wares.find("bow"));
    CHECK_THROWS_WITH(axe->upgrade->upgrade->price, ContainsSubstring("names no row"));
    CHECK_THROWS_WITH(engine.table<Ware>("goods"), ContainsSubstring("no loaded module has a table named \"goods\""));
    CHECK_THROWS_WITH(engine.table<int>("wares"), ContainsSubstring("another struct"));

    engine.unload_module("market");
    CHECK(axe->upgrade.name() == "sword");
    CHECK_THROWS(engine.table<Ware>("wares"));
}

TEST_CASE_METHOD(Market, "levels and commands name rows") {
    load(two_wares);
    const std::string stall = "format = 1\n[[actor]]\nname = 'a'\nclass = 'Stall'\n";
    CHECK_THAT(error_in(stall + "offer = 'axx'"),
               ContainsSubstring("5: ") && ContainsSubstring("no row named \"axx\""));
    const World& world = engine.open_level(*read(stall + "offer = 'wares/axe'"));
    CHECK(world.find_actor<Stall>()->offer.get().name() == "axe");
    CHECK(**detail::run_game_command(engine, "price", "sword") == "30");
    CHECK_THAT(detail::run_game_command(engine, "price", "swrod")->error(),
               ContainsSubstring("no row named \"swrod\"") && ContainsSubstring("sword"));
}

TEST_CASE_METHOD(Market, "a mistake in a table fails the load with its line, and the mended file loads") {
    const auto [file, line, cause] = GENERATE(table<const char*, int, const char*>({
        {"[axe]\n", 1, "no format number"},
        {"format = 2\n", 1, "format 2 is newer"},
        {"format = 1\nprice = 3\n", 2, "expected a row"},
        {"format = 1\n['a/b']\n", 2, "cannot be a row's name"},
        {"format = 1\n[axe]\nprise = 3\n", 3, "prise"},
        {"format = 1\n[axe]\nprice = 'dear'\n", 3, "price"},
        {"format = 1\n[axe]\nprice = 99999999999\n", 3, "price"},
        {"format = 1\n[axe]\nupgrade = 'bow'\n", 3, "no row named \"bow\""},
        {"format = 1\n[axe]\n[axe]\n", 3, "axe"},
    }));
    CHECK_THROWS_WITH(load(file),
                      ContainsSubstring("wares.toml:" + std::to_string(line) + ": ") && ContainsSubstring(cause));
    CHECK(engine.find_class("Stall") == nullptr);
    CHECK(load(two_wares).size() == 2);
}

TEST_CASE_METHOD(Market, "a table's checksum follows its values and not its formatting") {
    CHECK_THROWS_WITH(engine.load_module(market_module()), ContainsSubstring("market needs tables/wares.toml"));
    const auto checksum_of = [](std::string_view file) { return Market().load(file).checksum(); };
    const std::uint64_t plain = checksum_of("format = 1\n[axe]\n[bow]\nprice = 16");
    CHECK(checksum_of("format = 1\nbow = { price = 0x10 } # cheap\n[axe]\nprice = 1") == plain);
    CHECK(checksum_of("format = 1\n[axe]\n[bow]\nprice = 17") != plain);
    CHECK(checksum_of("format = 1\n[axe]\n[box]\nprice = 16") != plain);
}

TEST_CASE_METHOD(Market, "a table's file can be checked by itself") {
    load(two_wares);
    const detail::FileReport good = detail::check_file(engine, folder.path("tables/wares.toml"));
    CHECK(good.errors.empty());
    CHECK_THAT(good.summary, ContainsSubstring("a table with 2 rows") && ContainsSubstring("wares/sword"));
    const auto first_error = [&](std::string_view name, std::string_view file) {
        return detail::check_file(engine, folder.write(name, file)).errors.at(0);
    };
    CHECK_THAT(first_error("other/tables/wares.toml", "format = 1\n[axe]\nprise = 3"), ContainsSubstring(":3: "));
    CHECK_THAT(first_error("tables/goods.toml", "format = 1"), ContainsSubstring("--module"));
}

}  // namespace tables
