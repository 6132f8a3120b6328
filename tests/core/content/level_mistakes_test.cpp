#include "content_rig.hpp"

#include <random>

namespace level_mistakes {
using namespace content_rig;

using Cases = std::vector<std::pair<std::string, std::string>>;

void check_errors(const std::string& start, const Cases& cases) {
    Rig rig;
    for (const auto& [rest, error] : cases) CHECK(rig.error_in(start + rest) == error);
}

std::string repeated(std::string_view piece, std::size_t count) {
    std::string text;
    for (std::size_t i = 0; i < count; ++i) text += piece;
    return text;
}

TEST_CASE("a level file needs a format that this version reads") {
    check_errors(
        "",
        {
            {"", "1: it has no format number; begin the file with format = 1"},
            {"\nformat = 2\nsky = 1", "2: format 2 is newer than Sheaf " SHEAF_SDK_VERSION ", which reads format 1"},
            {"format = '1'", "1: format: expected the whole number 1, found the text \"1\""},
            {"fromat = 1", "1: unknown key \"fromat\"; did you mean format?"},
            {"format = 1\n[[actors]]", "2: unknown key \"actors\"; did you mean actor?"},
            {"format = 1\n[actor]", "2: actor: expected a list of tables, found a table; did you mean [[actor]]?"},
        });
}

TEST_CASE("a wrong name or class gets its line and the nearest valid name") {
    check_errors(
        "format = 1\n[[actor]]\n",
        {
            {"class = 'Gate'", "2: an actor needs a name, as in name = \"...\""},
            {"name = 'a'\nclas = 'Gate'", "4: an actor has no key \"clas\"; did you mean class?"},
            {"name = 7", "3: name: expected text in quotes, found the number 7"},
            {"name = 'a/b'", "3: \"a/b\" cannot be a name, which has 1 to 255 bytes and no slash or control character"},
            {"name = 'a'\nclass = 'gaet'", "4: no loaded module has the class \"gaet\"; did you mean Gate?"},
            {"name = 'a'\nclass = 'Treasury'",
             "4: Treasury does not derive from Actor; the nearest valid name is Chest"},
            {"name = 'a'\nclass = 'Gate'\n[[actor]]\nname = 'a'",
             "6: duplicate name \"a\", which the actor at line 3 already has; did you mean a_2?"},
        });
}

TEST_CASE("a wrong key, type or number names the member") {
    check_errors("format = 1\n[[actor]]\nname = 'g'\nclass = 'Gate'\n",
                 {
                     {"helth = 1", "5: Gate has no property or field \"helth\"; did you mean health?"},
                     {"lock.cod = 1", "5: Lock has no property or field \"cod\"; did you mean code?"},
                     {"lock = 1", "5: Gate.lock: expected a table of that subobject's values, found the number 1"},
                     {"open = 1", "5: Gate.open: expected true or false, found the number 1"},
                     {"health = 1.5", "5: Gate.health: expected a whole number, found the number 1.5"},
                     {"health = '9'", "5: Gate.health: expected a whole number, found the text \"9\""},
                     {"health = 101", "5: Gate.health: 101 is outside its range, 0 to 100"},
                     {"width = 0", "5: Gate.width: 0 is outside its range, 0.1 to 9.9"},
                     {"width = nan", "5: Gate.width: expected a number, found the number nan"},
                     {"rotation = [inf, 0, 0]", "5: Gate.rotation[0]: inf is too large"},
                     {"location = [0,\n1e6, 0]", "6: Gate.location[1]: 1000000 is outside its range, -50000 to 50000"},
                     {"location = [1, 2]", "5: Gate.location: expected a list of 3, found a list of 2"},
                     {"location = [1, 2, 3, 4]", "5: Gate.location: expected a list of 3, found a list of 4"},
                     {"location = { x = 1 }", "5: Gate.location: expected a list of 3, found a table"},
                     {"scale = 2", "5: Gate.scale: expected a list of 3, found the number 2"},
                     {"open = true\nproperties.open = true", "6: \"open\" is already set at line 5"},
                     {"owner = 'g'", "5: \"g\" would own itself"},
                 });
}

TEST_CASE("a mistake inside a container, a struct or a reference says where") {
    check_errors(
        "format = 1\nactor = [{ name = 'gate', class = 'Gate' },\n{ name = 'c', class = 'Chest', ",
        {
            {"slots = 256 }]", "3: Chest.slots: 256 is outside its range, 0 to 255"},
            {"slots = -1 }]", "3: Chest.slots: -1 is outside its range, 0 to 255"},
            {"loot = 3 }]", "3: Chest.loot: expected a list, found the number 3"},
            {"loot = [3] }]", "3: Chest.loot[0]: expected a table, found the number 3"},
            {"loot = [{},\n{ cuont = 2 }] }]", "4: Chest.loot[1]: it has no member \"cuont\"; did you mean count?"},
            {"loot = [{ count = true }] }]", "3: Chest.loot[0].count: expected a whole number, found true"},
            {"runes = { x = 'a' } }]", "3: Chest.runes.x[0]: expected a whole number, found the text \"x\""},
            {"runes = [[1, 'a'], [1, 'b']] }]", "3: Chest.runes: the number 1 is a key twice"},
            {"gate = 'gat' }]", "3: Chest.gate: this file places nothing named \"gat\"; did you mean gate?"},
            {"gate = 'c' }]", "3: Chest.gate: \"c\" is of class Chest, not Gate; the nearest valid name is gate"},
            {"key_for = 'gate' }]",
             "3: Chest.key_for: \"gate\" is of class Gate, not Lock; the nearest valid name is gate/lock"},
            {"guard = 'Vilager' }]",
             "3: Chest.guard: no loaded module has the class \"Vilager\"; did you mean Villager?"},
            {"guard = 'Hall' }]", "3: Chest.guard: Hall does not derive from Pawn; the nearest valid name is Pawn"},
        });
}

TEST_CASE("text that is not TOML gets its line and its cause") {
    check_errors(
        "format = 1\n",
        {
            {"a = gate", "2: \"gate\" is not a value; put text in quotes, and write a number as in -0.5"},
            {"a = True", "2: \"True\" is not a value; did you mean true?"},
            {"a = “gate”", "2: the character U+201C is not ASCII, so it may stand only within straight quotes"},
            {"a = 1'é'", "2: the character U+00E9 is not ASCII, so it may stand only within straight quotes"},
            {"a = 'gate\nb = 1", "2: a closing quote is missing"},
            {"a = tower", "2: \"tower\" is not a value; put text in quotes, and write a number as in -0.5"},
            {"a = \"\\é\"", R"(2: a backslash starts an escape; write \\ for the character itself)"},
            {"a =\nb = 1", R"(2: Error while parsing key-value pair: expected value, saw '\n')"},
            {"a = [}", "2: a value is missing before '}'"},
            {"a = [1, # one\n}", "3: a value is missing before '}'"},
            {"[[]]", "2: a table's name is missing after the bracket"},
            {"[=]", "2: a table's name is missing after the bracket"},
            {"[ .a]", "2: a table's name is missing after the bracket"},
            {"[[[a]]]", "2: a table's name is missing after the bracket"},
            {"[", "2: a table's name is missing after the bracket"},
            {"a = 1\rb = 2", "2: a line ends in a bare carriage return; save the file with LF or CRLF line ends"},
        });
    Rig rig;
    CHECK(rig.error_in(std::string("\xff\xfe"
                                   "f\0o\0",
                                   6)) == "1: it is UTF-16 or not text; save it as UTF-8");
    CHECK(rig.error_in("format = 1\nformat = 1").starts_with("2: "));
    CHECK(rig.error_in("format = 1\n\n# T\xfcr\n") == "3: it is not UTF-8; save it as UTF-8");
    CHECK(rig.error_in("format = 1\n\n\n\xe9 = 1\n") == "4: it is not UTF-8; save it as UTF-8");
    CHECK(load_level(rig.engine, rig.folder.path("no.toml")).error().ends_with("no.toml: there is no such file"));
    CHECK(load_level(rig.engine, rig.folder.path()).error().ends_with(": it is not a regular file"));
}

TEST_CASE("a file past a limit is refused") {
    const std::string too_deep = "2: it is nested more than 32 deep";
    check_errors("format = 1\n", {
                                     {repeated("a.", 500'000) + "a = 1", too_deep},
                                     {"[" + repeated("'a'.", 500'000) + "a]", too_deep},
                                     {"a = " + repeated("[", 500'000), too_deep},
                                     {"a = " + repeated("{a=", 500'000), too_deep},
                                     {"a = " + repeated("{a.a.a.a.a.a.a.a=", 5) + "1}}}}}", too_deep},
                                     {"a = [" + repeated("1,", 500'001) + "]", "2: it has more than 500000 values"},
                                     {repeated("[[a]]\n", 50'001), "50002: it has more than 50000 tables"},
                                     {repeated("#", 4 << 20), " it has 4194315 bytes, and the limit is 4 MiB"},
                                 });
}

TEST_CASE("brackets and dots in strings and comments count toward no limit") {
    const std::string noise = repeated("[{.", 50);
    const std::string text = GENERATE_COPY("'" + noise + "\\'", "\"\\\"" + noise + "\\\\\"", "'''\n'" + noise + "'''''",
                                           "\"\"\"\\\"\"\"" + noise + "\\\n\"\"\"\"");
    check_errors("format = 1 # '" + noise + "\n[[actor]]\nname = 'c'\nclass = 'Chest'\nproperties.name = ",
                 {{text, "accepted"}});
}

TEST_CASE("the dots of numbers count toward no limit") {
    check_errors("format = 1\n", {{"a = [" + repeated("[0.5],\n", 50'001) + "]",
                                   "2: unknown key \"a\"; the nearest valid name is actor"}});
}

TEST_CASE("a damaged level file is refused in one line, or opens") {
    Rig rig;
    const std::string whole =
        read_file(town_module().content_dir + "/levels/square.toml") +
        "[[actor]]\nname='c'\nclass='Chest'\nloot=[{item=\"a\\n\",count=2}]\nrunes={1='''x'''}\ngate='north_gate'\n";
    constexpr std::string_view alphabet = "[]{}=,.\"'\\#\n\r -+:_019eETZx\xc3\xa9\x01";
    std::mt19937 random(1);
    int opened = 0;
    for (int round = 0; round < 3000; ++round) {
        std::string bytes = whole;
        for (int edit = 0; edit <= round % 3; ++edit) {
            const std::size_t at = random() % bytes.size();
            const std::size_t removed = random() % 3;
            bytes.replace(at, removed, 1, alphabet[random() % alphabet.size()]);
        }
        CAPTURE(bytes);
        if (const Result<LevelDescription> level = rig.read(bytes)) {
            REQUIRE(rig.engine.open_level(*level).actors().size() >= level->actors.size());
            ++opened;
        } else {
            REQUIRE(level.error().starts_with(rig.folder.path("test.toml:")));
            REQUIRE(level.error().find('\n') == std::string::npos);
        }
    }
    CHECK(opened > 0);
}

}  // namespace level_mistakes
