#include "market_match.hpp"

#include <algorithm>

namespace profile_test {

using namespace market;

sheaf::ProfileEntry entry_of(const Match& match, const std::string& subsystem) {
    const std::vector<sheaf::ProfileEntry> profile = match.server().stats().profile;
    const auto found = std::ranges::find(profile, subsystem, &sheaf::ProfileEntry::subsystem);
    REQUIRE(found != profile.end());
    CHECK(found->manager == "Guild");
    return *found;
}

TEST_CASE("the profile counts time and bits by subsystem only while it is on") {
    MatchOptions options = market_in("fair");
    options.threads = GENERATE(1U, 3U);
    Match match(options);
    match.join("ada");
    match.step(10);
    CHECK(answer(match, "profile reset") == "the profile is reset\n");
    CHECK(match.server().stats().profile.empty());

    CHECK(answer(match, "profile on") == "the profile is on\n");
    match.step(10);
    CHECK(answer(match, "profile off") == "the profile is off\n");
    const sheaf::ProfileEntry toll = entry_of(match, "Toll");
    CHECK(toll.time > 0s);
    CHECK(toll.sent_bits >= 10);
    CHECK(entry_of(match, "Rest").sent_bits == 0);

    match.step(10);
    CHECK(entry_of(match, "Toll").time == toll.time);
    CHECK(entry_of(match, "Toll").sent_bits == toll.sent_bits);

    CHECK_THAT(answer(match, "profile"), ContainsSubstring("covers 10 ticks") && ContainsSubstring("  Guild/Toll\n") &&
                                             ContainsSubstring("  Guild/Rest\n"));
    match.step();
    CHECK(entry_of(match, "Toll").sent_bits > toll.sent_bits);

    answer(match, "profile reset");
    CHECK(entry_of(match, "Toll").sent_bits == 0);
    CHECK(answer(match, "profile loud") == "error: usage: profile [on|off|reset]\n");
}

TEST_CASE("a profile from the start lasts through a travel, and changes no packet") {
    const auto play = [](bool profile) {
        MatchOptions options = market_in("fair");
        options.profile = profile;
        Match match(options);
        const MatchClient& ada = match.join("ada");
        match.step(5);
        answer(match, "travel square");
        match.settle();
        if (profile) CHECK(entry_of(match, "Toll").sent_bits > 0);
        return ada.trace();
    };
    CHECK(play(true) == play(false));
}

}  // namespace profile_test
