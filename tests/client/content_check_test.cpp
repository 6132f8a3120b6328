#include "duel_match.hpp"
#include "temp_folder.hpp"

namespace content_check_test {

using namespace duel;

constexpr std::string_view bare = "format = 1\n";

sheaf::testing::JoinOptions with_content(const std::vector<std::string>& folders) {
    return {.configure_client = [folders](sheaf::ClientOptions& options) { options.content_dirs = folders; }};
}

void check_left(Match& match, const MatchClient& player, const std::string& reason) {
    match.settle();
    CHECK(cause_of(player) == DisconnectCause::refused);
    CHECK_THAT(player.reason(), ContainsSubstring(reason));
    CHECK(match.has_logged(reason));
}

TEST_CASE("a client whose level differs leaves with its name") {
    const support::TempFolder folder;
    folder.write("levels/yard.toml", bare);
    Match match(in_level("yard"));
    check_left(match, match.join("ada", with_content({folder.root()})), "the level yard differs");
}

TEST_CASE("a client never reads the file that the server opened") {
    const support::TempFolder folder;
    Match match(in_level(folder.write("cellar.toml", bare)));
    check_left(match, match.join("ada"), "cannot load the level cellar");
    CHECK(match.join("bob", with_content({folder.root()})).is_connected());
}

TEST_CASE("paths agree wherever each side found the level") {
    const support::TempFolder folder;
    std::filesystem::copy_file(duel_module().content_dir + "/levels/yard.toml", folder.path("yard.toml"));
    Match match(in_level(folder.path("yard.toml")));
    crate_of(match).weight = 1;
    const MatchClient& ada = match.join("ada");
    match.settle();
    CHECK(ada.world().level().path() == match.world().level().path());
    CHECK(match.differences() == Lines{});
}

TEST_CASE("a client that lacks what the server turns to leaves with its name") {
    const support::TempFolder folder;
    folder.write("levels/cellar.toml", bare);
    folder.write("features/fog.toml", bare);
    folder.write("features/paint.toml", bare);
    Match match(in_level("yard", [&](ServerOptions& options) { options.content_dirs = {folder.root()}; }));
    const MatchClient& ada = match.join("ada");

    const auto [command, reason] = GENERATE(table<std::string, std::string>({
        {"travel cellar", "cannot load the level cellar"},
        {"feature activate fog", "cannot load the feature fog"},
        {"feature activate paint", "the feature paint differs"},
    }));
    REQUIRE(match.server().execute(command).ok);
    check_left(match, ada, reason);
    check_left(match, match.join("bob"), reason);
}

TEST_CASE("a strict match counts a client that cannot follow a travel as lost") {
    const support::TempFolder folder;
    folder.write("levels/cellar.toml", bare);
    Match match(
        {.configure_server = [&](ServerOptions& options) { options.content_dirs = {folder.root()}; }, .strict = true});
    const MatchClient& ada = match.join("ada");
    REQUIRE(match.server().execute("travel cellar").ok);
    CHECK_THROWS_WITH(match.settle(), ContainsSubstring("ada was lost: "));
    check_left(match, match.join("bob"), "cannot load the level cellar");
    // Bob never joined, so he is not lost.
    CHECK(match.differences() == Lines{"ada was lost: " + ada.reason()});
}

TEST_CASE("a client may lack a feature that is off and has no classes") {
    const support::TempFolder folder;
    folder.write("features/fog.toml", bare);
    Match match(in_level("yard", [&](ServerOptions& options) { options.content_dirs = {folder.root()}; }));
    REQUIRE(match.game().subsystem<sheaf::FeatureManager>()->load("fog"));
    CHECK(match.join("ada").is_connected());
}

}  // namespace content_check_test
