#include "catch.hpp"
#include "scratch.hpp"

#include <sheaf/readers/dump_reader.hpp>

namespace trace_tests::dump_comparison {

using sheaf::detail::compare_dumps;
using Sentences = std::vector<std::string>;

constexpr const char* server_dump = R"({"format":1,"role":"authority","tick":9,"level":"yard","objects":[
{"guid":4,"kind":"actor","class":"Pawn","path":"yard/Pawn_4","outer":3,"collection":null,
 "properties":{"speed":2.0,"secret":7,"id":9007199254740993}},
{"guid":6,"kind":"subsystem","class":"Bag","path":"yard/Pawn_4/Bag_6","outer":4,"collection":4,
 "properties":{"items":[{"name":"axe","count":1},{"name":"nail","count":30}]}},
{"guid":8,"kind":"actor","class":"Pawn","path":"yard/Pawn_8","outer":3,"collection":null,"properties":{}}
],"views":{"ada":[4,6],"bob":[4,6,8],"eve":[4]}})";

constexpr const char* client_dump = R"({"format":1,"role":"proxy","client":"ada","tick":9,"level":"yard","objects":[
{"guid":4,"kind":"actor","class":"Pawn","path":"yard/Pawn_4","outer":3,"collection":null,
 "properties":{"speed":2.0,"id":9007199254740993}},
{"guid":6,"kind":"subsystem","class":"Bag","path":"yard/Pawn_4/Bag_6","outer":4,"collection":4,
 "properties":{"items":[{"name":"axe","count":1},{"name":"nail","count":30}]}}]})";

Sentences after_changing(std::string_view from, std::string_view to) {
    return compare_dumps(server_dump, replaced(client_dump, from, to));
}

Sentences one(const std::string& sentence) {
    return {sentence};
}

TEST_CASE("a client that holds its view is equal, though it lacks hidden objects and properties") {
    CHECK(compare_dumps(server_dump, client_dump).empty());
    CHECK(after_changing("2.0", "2").empty());
    CHECK(after_changing(R"("name":"axe","count":1)", R"("count":1,"name":"axe")").empty());
}

TEST_CASE("a client must hold exactly the GUIDs of its view") {
    CHECK(compare_dumps(server_dump, client_dump, "bob") == one("bob lacks #8 yard/Pawn_8"));
    CHECK(compare_dumps(server_dump, client_dump, "eve") ==
          one("eve holds #6 yard/Pawn_4/Bag_6, which is not in its view"));
    CHECK(
        after_changing(R"("guid":6)", R"("guid":10)") ==
        Sentences{"ada lacks #6 yard/Pawn_4/Bag_6", "ada holds #10 yard/Pawn_4/Bag_6, which the server does not have"});
    CHECK(compare_dumps(replaced(server_dump, "[4,6],", "[4,6,12],"), client_dump) ==
          one("the view of ada has #12, which the server does not have"));
    CHECK_THAT(compare_dumps(server_dump, client_dump, "zed").at(0), ContainsSubstring("no view for \"zed\""));
}

TEST_CASE("each part of an object's identity is compared") {
    const std::string bag = "#6 yard/Pawn_4/Bag_6: ";
    CHECK(after_changing("subsystem", "object") ==
          one(bag + R"(its kind is "subsystem" on the server, but "object" on ada)"));
    CHECK(after_changing("\"Bag\"", "\"Box\"") == one(bag + R"(its class is "Bag" on the server, but "Box" on ada)"));
    CHECK(after_changing("yard/Pawn_4/", "") ==
          one(bag + R"(its path is "yard/Pawn_4/Bag_6" on the server, but "Bag_6" on ada)"));
    CHECK(after_changing("\"outer\":4", "\"outer\":3") == one(bag + "its outer is #4 on the server, but #3 on ada"));
    CHECK(after_changing("\"collection\":4", "\"collection\":null") ==
          one(bag + "its collection is #4 on the server, but none on ada"));
}

TEST_CASE("a differing value is named down to the element") {
    const std::string bag = "#6 yard/Pawn_4/Bag_6: ";
    CHECK(after_changing("30", "29") == one(bag + "items[1].count is 30 on the server, but 29 on ada"));
    CHECK(after_changing(R"(,{"name":"nail","count":30})", "") ==
          one(bag + "the length of items is 2 on the server, but 1 on ada"));
    CHECK(after_changing("\"count\":30", "\"count\":30,\"rust\":1").size() == 1);
    CHECK(after_changing("\"count\":30", "\"total\":30").size() == 1);
    CHECK(after_changing("2.0", "\"2\"").size() == 1);
    CHECK(after_changing("9007199254740993", "9007199254740992").size() == 1);
    CHECK(after_changing("speed", "pace") == one("#4 yard/Pawn_4: pace is absent on the server, but 2.0 on ada"));
}

TEST_CASE("a dump that cannot be read is never equal") {
    const std::string unreadable = "cannot read the client's dump: ";
    CHECK(compare_dumps(server_dump, "") == one(unreadable + "it is empty"));
    CHECK(compare_dumps(server_dump, "[]") == one(unreadable + "the dump must be a JSON object"));
    CHECK(compare_dumps(server_dump, server_dump) == one(unreadable + "it is a server's dump, not a client's"));
    CHECK(after_changing("\"objects\"", "\"things\"") == one(unreadable + "the dump has no \"objects\""));
    CHECK(after_changing("\"guid\":6", "\"guid\":4") == one(unreadable + "it lists GUID 4 twice"));
    CHECK_THAT(after_changing("\"format\":1", "\"format\":2").at(0), ContainsSubstring("format 2"));
    CHECK_THAT(compare_dumps(replaced(server_dump, "[4]", "[\"4\"]"), client_dump).at(0),
               ContainsSubstring("array of GUIDs"));
}

TEST_CASE("the compare command exits 0 for equal dumps, 1 for a difference and 2 for a bad file") {
    const Scratch scratch;
    scratch.write("server", server_dump);
    scratch.write("ada", "\xef\xbb\xbf" + replaced(client_dump, "\n", "\r\n"));
    scratch.write("bob", replaced(client_dump, "ada", "bob"));

    const Outcome equal = scratch.run("compare server ada");
    CHECK(equal.exit_code == 0);
    CHECK(equal.out == "ada: equal to the server (2 objects, 3 properties)\n");

    const Outcome different = scratch.run("compare server bob ada");
    CHECK(different.exit_code == 1);
    CHECK(different.out == "bob: 1 difference\n  bob lacks #8 yard/Pawn_8\n" + equal.out);

    const Outcome missing = scratch.run("compare server nobody bob");
    CHECK(missing.exit_code == 2);
    CHECK(missing.err == "sheaf-trace: nobody: No such file or directory\n");

    const Outcome swapped = scratch.run("compare ada server");
    CHECK(swapped.exit_code == 2);
    CHECK(swapped.err == "sheaf-trace: ada: it is a client's dump, not a server's\n");
}

}  // namespace trace_tests::dump_comparison
