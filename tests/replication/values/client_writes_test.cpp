#include "stage.hpp"

namespace client_writes {

using namespace sample;

TEST_CASE_METHOD(Stage, "A client's write that the server leaves standing is one warning with the cure") {
    auto& other = match.world().spawn<Thing>();
    calm();
    for (int round = 1; round <= 2; ++round) {
        copy_of(ada, thing).x = round;
        copy_of(ada, other).x = round;
        copy_of(ada, thing).items.push_back("forged");
        match.step(60);
    }
    CHECK(count_lines(ada.log(), {"warning", "Thing.x: this client wrote it", "has_authority()"}) == 1);
    CHECK(count_lines(ada.log(), {"warning", "Thing.items: this client wrote it"}) == 1);
    CHECK(ada.is_connected());
}

TEST_CASE_METHOD(Stage, "A client's write is no mistake if it is confirmed, corrected, undone or local") {
    ada.set_link({.delay = 200ms});
    Thing& copy = copy_of(ada, thing);
    copy.x = 5;
    copy.y = 5;
    copy.label = std::string("for a moment");
    ada.world().spawn<Thing>().x = 5;
    match.step(10);
    thing.x = 5;
    thing.y = 6;
    copy.label = std::string();
    match.step(150);
    CHECK(count_lines(ada.log(), {"warning"}) == 0);
    converge(match);
}

TEST_CASE_METHOD(Stage, "A strict client's uncorrected write fails the test") {
    const MatchClient& bob = match.join("bob", {.configure_client = [](auto& options) { options.strict = true; }});
    calm();
    copy_of(bob, thing).x = 1;
    CHECK_THROWS_WITH(match.step(60), ContainsSubstring("Thing.x: this client wrote it"));
    CHECK(bob.engine().failure().has_value());
}

}  // namespace client_writes
