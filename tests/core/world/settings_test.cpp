#include "rig.hpp"

namespace core_tests::settings {
using namespace sheaf;

TEST_CASE("an engine has its settings, and refuses those that are too large") {
    const Engine engine({.settings = {{"mode", "hard"}, {"motd", ""}}});
    CHECK(engine.setting("mode") == "hard");
    CHECK(engine.setting("motd") == std::string());
    CHECK_FALSE(engine.setting("Mode"));

    const auto start_with = [](KeyValues settings) { const Engine started({.settings = std::move(settings)}); };
    const std::string longest(max_value_bytes, 'v');
    CHECK_NOTHROW(start_with({{std::string(max_key_bytes, 'k'), longest}}));
    SHEAF_CHECK_THROWS_SAYING(start_with({{"", "v"}}), "cannot name a setting");
    SHEAF_CHECK_THROWS_SAYING(start_with({{std::string(max_key_bytes + 1, 'k'), "v"}}), "1 to 64 bytes");
    SHEAF_CHECK_THROWS_SAYING(start_with({{"motd", longest + "v"}}), "the setting \"motd\" has 1025 bytes");
    SHEAF_CHECK_THROWS_SAYING(start_with({{"a", longest}, {"b", longest}}), "2050 bytes in all");
    KeyValues many;
    while (many.size() <= max_key_values) many[std::to_string(many.size())] = "v";
    SHEAF_CHECK_THROWS_SAYING(start_with(many), "there are 65 settings");
}

TEST_CASE("fail logs each reason and keeps the first") {
    Rig rig(module_of<>());
    CHECK_FALSE(rig.engine.failure());
    rig.engine.fail("no such mode");
    rig.engine.fail("and no map");
    CHECK(rig.engine.failure() == "no such mode");
    CHECK(rig.take() == "no such mode and no map");
}

}  // namespace core_tests::settings
