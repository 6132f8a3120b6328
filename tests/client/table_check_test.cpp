#include "market_match.hpp"
#include "temp_folder.hpp"

namespace table_check_test {

using namespace market;

/// Has a table of the same struct as the market's, so that the order of loading decides their numbers.
const sheaf::ModuleDefinition tools{"tools", [](sheaf::ModuleBuilder& module) { module.table<Item>("tools"); }};
constexpr std::string_view tools_file = "format = 1\n[saw]\nprice = 11\n";

sheaf::testing::JoinOptions with_content(const support::TempFolder& folder) {
    return {.configure_client = [&](sheaf::ClientOptions& options) { options.content_dirs = {folder.root()}; }};
}

/// The price that the server charges for the client's row.
sheaf::Result<int> price_of(Match& match, const MatchClient& player, sheaf::Row<Item> item) {
    stall_of(match).takings = 0;
    const auto pending = stall_of(player).request<&Stall::buy>(item);
    REQUIRE(match.step_until([&] { return pending.result() != nullptr; }));
    return *pending.result();
}

TEST_CASE("a client whose table differs is refused with its name, but its formatting is free") {
    const support::TempFolder folder;
    Match match(market_in("square"));
    folder.write("tables/items.toml", "format = 1\n[axe]\nprice = 1\n[bread]\nprice = 2\n");
    const MatchClient& ada = match.join("ada", with_content(folder));
    match.settle();
    CHECK(ada.client().disconnection().value().cause == DisconnectCause::refused);
    CHECK(ada.reason() == "the table items differs between the server and the client");
    CHECK(match.has_logged(ada.reason()));

    folder.write("tables/items.toml",
                 "format = 1\r\nbread = {label = 'Br\u00f6d', price = 0x2}\r\n[axe] # sharp\r\nlabel = \"Woodcutter's "
                 "axe\"\r\nprice = 30");
    CHECK(match.join("bob", with_content(folder)).is_connected());
}

TEST_CASE("a client that lacks a table is refused with its name") {
    const support::TempFolder folder;
    folder.write("tables/tools.toml", tools_file);
    Match match({.modules = {market_module(), tools}, .content_dirs = {folder.root()}});
    CHECK(match.join("ada", {.modules = {{market_module()}}}).reason() ==
          "the client lacks the table tools of the module tools");
}

TEST_CASE("rows mean the same on both sides, in whatever order they loaded their tables") {
    const support::TempFolder folder;
    folder.write("tables/tools.toml", tools_file);
    Match match({.modules = {market_module(), tools}, .content_dirs = {folder.root()}});
    answer(match, "offer saw");
    const MatchClient& ada = match.join("ada", {.modules = {{tools, market_module()}}});
    match.settle();
    CHECK(stall_of(ada).offer.get().name() == "saw");
    CHECK(*price_of(match, ada, row_of(ada, "items", "axe")) == 30);
    CHECK(*price_of(match, ada, row_of(ada, "tools", "saw")) == 11);
}

TEST_CASE("a row of a table that the server lacks arrives as none") {
    const support::TempFolder folder;
    folder.write("tables/tools.toml", tools_file);
    Match match({.modules = {market_module()}, .content_dirs = {folder.root()}});
    const bool is_loaded_first = GENERATE(true, false);
    const MatchClient& ada =
        is_loaded_first ? match.join("ada", {.modules = {{tools, market_module()}}}) : match.join("ada");
    match.settle();
    ada.engine().load_module(tools);
    CHECK(price_of(match, ada, row_of(ada, "tools", "saw")).error() == "there is no such item");
    CHECK(*price_of(match, ada, row_of(ada, "items", "axe")) == 30);
}

TEST_CASE("a feature's table is compared and numbered in mid-match", "[modules]") {
    const support::TempFolder folder;
    folder.write("tables/tools.toml", tools_file);
    const support::TempFolder cheaper;
    cheaper.write("tables/furs.toml", "format = 1\n[fox]\nprice = 1\n");
    MatchOptions options = market_in("square");
    options.content_dirs = {folder.root()};
    options.link = {.loss = 0.2, .delay = 50ms, .jitter = 80ms};
    options.seed = GENERATE(range(0, 4));
    Match match(options);
    const MatchClient& ada = match.join("ada", {.modules = {{market_module(), tools}}});
    const MatchClient& bob = match.join("bob", with_content(cheaper));

    answer(match, options.seed % 2 == 0 ? "feature load winter" : "feature activate winter");
    answer(match, "offer mink");
    CHECK_THROWS_WITH(match.settle(), ContainsSubstring("bob was lost"));
    match.settle();
    CHECK(stall_of(ada).offer.get().name() == "mink");
    CHECK(*price_of(match, ada, row_of(ada, "furs", "wolf")) == 50);
    CHECK(bob.reason() == "the table furs differs between the server and the client");
}

TEST_CASE("rows stay readable when their table is unloaded and loaded again", "[modules]") {
    Match match(market_in("square"));
    const MatchClient& ada = match.join("ada");
    answer(match, "feature load winter");
    match.settle();
    answer(match, "offer mink");
    CHECK(answer(match, "feature unload winter") == "feature winter is unloaded\n");
    match.settle();
    CHECK(stall_of(ada).offer.get().name() == "mink");
    const MatchClient& cy = match.join("cy");
    match.settle();
    CHECK_FALSE(stall_of(cy).offer.get());

    answer(match, "feature load winter");
    const MatchClient& bob = match.join("bob");
    match.settle();
    CHECK(stall_of(bob).offer.get().name() == "mink");
    answer(match, "offer fox");
    match.settle();
    CHECK(stall_of(ada).offer.get().name() == "fox");
}

}  // namespace table_check_test
