#include "catch.hpp"
#include "mint.hpp"

#include <sheaf/testing.hpp>

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>

// When a server saves, and what it does if its store is slow or fails.
namespace saving_test {

using namespace mint;
using namespace sheaf;
using namespace sheaf::testing;

/// A game's own store, which a test can watch, hold up and break.
class GameStore final : public SaveStore {
public:
    struct State {
        std::string write_error;
        std::string read_error;
        bool throws = false;
        bool holds_writes = false;

        int writes = 0;  ///< Those that have begun.
        std::size_t last_size = 0;
        bool has_repeated_an_id = false;
        std::map<std::string, int> reads;
        std::set<std::thread::id> threads;
    };

    Result<std::vector<SaveRecord>> read(const std::string& section) override {
        const std::lock_guard lock(mutex_);
        ++state_.reads[section];
        state_.threads.insert(std::this_thread::get_id());
        changed_.notify_all();
        if (!state_.read_error.empty()) return Error{state_.read_error};
        return records->read(section);
    }

    Result<void> write(std::span<const SaveRecord> changes) override {
        std::unique_lock lock(mutex_);
        ++state_.writes;
        state_.threads.insert(std::this_thread::get_id());
        state_.last_size = changes.size();
        std::set<std::uint64_t> ids;
        for (const SaveRecord& each : changes) state_.has_repeated_an_id |= !ids.insert(each.id).second;
        changed_.notify_all();
        changed_.wait(lock, [&] { return !state_.holds_writes; });
        if (state_.write_error.empty()) return records->write(changes);
        if (state_.throws) throw std::runtime_error(state_.write_error);
        return Error{state_.write_error};
    }

    [[nodiscard]] std::string name() const override { return "eu-1"; }

    void change(const std::function<void(State&)>& edit) {
        const std::lock_guard lock(mutex_);
        edit(state_);
        changed_.notify_all();
    }
    State wait_until(const std::function<bool(const State&)>& condition) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return condition(state_); });
        return state_;
    }
    State state() {
        return wait_until([](const State& /*state*/) { return true; });
    }

    const std::shared_ptr<SaveStore> records = make_memory_save_store();

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    State state_;
};

MatchOptions saving_to(std::shared_ptr<SaveStore> store, Seconds interval = 0s) {
    return {.modules = {mint_module()},
            .levels = {{.name = "hall"}, {.name = "vault", .actors = {{"safe", "Account"}}}},
            .trace = false,
            .save_store = std::move(store),
            .autosave_interval = interval};
}

Replicated<int>& cheques_in(const Match& match) {
    return match.game().subsystem<Ledger>()->cheques;
}

std::vector<SaveRecord> contents_of(SaveStore& store) {
    std::vector<SaveRecord> all;
    for (const char* section : {"game", "world/hall", "world/vault", "name/ada"}) {
        for (SaveRecord& record : store.read(section).value()) all.push_back(std::move(record));
    }
    return all;
}

/// A server that starts from a copy of what is stored now, as after a crash.
Match after_crash(const GameStore& store) {
    const std::shared_ptr<SaveStore> copy = make_memory_save_store();
    copy->write(contents_of(*store.records)).value();
    return Match(saving_to(copy));
}

Wallet& give_wallet(const Match& match, const MatchClient& player, int cash) {
    auto& wallet = match.world().spawn<Wallet>([&](Wallet& each) { each.set_owning_connection(&player.connection()); });
    wallet.cash = cash;
    return wallet;
}

int cash_in(const Match& match) {
    const Wallet* wallet = match.world().find_actor<Wallet>();
    return wallet != nullptr ? wallet->cash.get() : -1;
}

std::ptrdiff_t lines_with(const Match& match, std::string_view text) {
    return std::ranges::count_if(match.log(), [&](auto& line) { return line.find(text) != std::string::npos; });
}

TEST_CASE("The end of a match saves, before its players are logged out") {
    const auto store = std::make_shared<GameStore>();
    const int ending = GENERATE(0, 1, 2);
    {
        Match match(saving_to(store));
        give_wallet(match, match.join("ada"), 12);
        cheques_in(match) = 3;
        if (ending > 0) {
            ending == 1 ? match.server().finish() : match.server().stop();
            REQUIRE(match.step_until([&] { return match.server().state() >= ServerState::closing; }));
            CHECK(cheques_in(after_crash(*store)) == 3);
            CHECK(match.server().stats().saves.written == 1);
            CHECK(match.server().save().error() == "the match is over");
        }
    }
    CHECK(store->state().writes == 1);
    Match match(saving_to(store));
    match.join("ada");
    CHECK(cheques_in(match) == 3);
    CHECK(cash_in(match) == 12);
}

TEST_CASE("An autosave comes at its interval, and holds that tick") {
    const auto store = std::make_shared<GameStore>();
    Match match(saving_to(store, 1s));
    for (int tick = 1; tick < 60; ++tick) {
        cheques_in(match) = tick;
        match.step();
    }
    CHECK(store->wait_until([](auto& state) { return state.writes > 0; }).writes == 1);
    CHECK(cheques_in(after_crash(*store)) == 30);
}

TEST_CASE("Ticks go on while the store hangs, and their saves are merged", "[threads]") {
    const auto store = std::make_shared<GameStore>();
    Match match(saving_to(store, 1ms));
    auto& account = match.world().spawn<Account>();
    store->change([](auto& state) { state.holds_writes = true; });
    match.step();
    store->wait_until([](auto& state) { return state.writes == 1; });
    for (int tick = 1; tick <= 100; ++tick) {
        account.balance = tick;
        if (tick == 2) cheques_in(match) = 2;
        match.step();
    }
    store->change([](auto& state) { state.holds_writes = false; });

    const GameStore::State state = store->wait_until([](auto& each) { return each.writes == 2; });
    CHECK(state.last_size < 10);
    CHECK_FALSE(state.has_repeated_an_id);
    CHECK(state.threads.size() == 1);
    CHECK_FALSE(state.threads.contains(std::this_thread::get_id()));
    const Match next = after_crash(*store);
    CHECK(next.world().find_actor<Account>()->balance == 100);
    CHECK(cheques_in(next) == 2);
}

TEST_CASE("A failed write warns once, keeps the save before, and is made up for") {
    const auto store = std::make_shared<GameStore>();
    Match match(saving_to(store));
    auto& account = match.world().spawn<Account>();
    REQUIRE(match.server().save());
    const std::vector<SaveRecord> before = contents_of(*store->records);

    const bool throws = GENERATE(false, true);
    store->change([&](auto& state) { state.write_error = "no room", state.throws = throws; });
    account.destroy();
    cheques_in(match) = 5;
    for (int count = 0; count < 3; ++count) {
        match.step();
        CHECK(match.server().save().error() == "cannot write the save eu-1: no room");
    }
    CHECK(lines_with(match, "warning: cannot write the save eu-1: no room") == 1);
    CHECK(contents_of(*store->records) == before);

    store->change([](auto& state) { state.write_error = ""; });
    CHECK(match.server().execute("save").text == "saved\n");
    CHECK(match.has_logged("eu-1 is up to date again"));
    CHECK(match.server().stats().saves.written == 2);
    CHECK(match.server().stats().saves.failed == 3);
    const Match next = after_crash(*store);
    CHECK(cheques_in(next) == 5);
    CHECK(next.world().actors<Account>().empty());
}

TEST_CASE("A last save that fails makes the match a failure, though clients see a normal end") {
    const auto store = std::make_shared<GameStore>();
    Match match(saving_to(store));
    const MatchClient& ada = match.join("ada");
    store->change([](auto& state) { state.write_error = "no room"; });
    match.server().finish();
    REQUIRE(match.step_until([&] { return !ada.is_connected(); }));
    CHECK(match.server().failure() == "cannot write the save eu-1: no room");
    CHECK(ada.client().disconnection()->cause == DisconnectCause::match_ended);
}

TEST_CASE("A player who returns gets their latest state, whether or not it could be stored") {
    const auto store = std::make_shared<GameStore>();
    Match match(saving_to(store));
    const MatchClient* ada = &match.join("ada");
    give_wallet(match, *ada, 0);
    REQUIRE(match.server().save());
    if (GENERATE(false, true)) store->change([](auto& state) { state.write_error = "no room"; });

    // The save comes before the hello, between the hello and the login, or not at all.
    for (int moment = 0; moment < 8; ++moment) {
        match.world().find_actor<Wallet>()->cash = 100 + moment;
        ada->leave();
        match.settle();
        ada = &match.begin_join("ada");
        for (int step = 0; !ada->is_connected(); ++step) {
            if (step == moment) static_cast<void>(match.server().save());
            match.step();
        }
        CHECK(cash_in(match) == 100 + moment);
    }
}

TEST_CASE("A record that has moved to another section is not read from its old one") {
    const auto store = std::make_shared<GameStore>();
    Match match(saving_to(store));
    const MatchClient& ada = match.join("ada");
    const MatchClient& bob = match.join("bob");
    Wallet& wallet = give_wallet(match, ada, 7);
    REQUIRE(match.server().save());

    store->change([](auto& state) { state.write_error = "no room"; });
    wallet.set_owning_connection(&bob.connection());
    ada.leave();
    bob.leave();
    match.settle();
    CHECK_FALSE(match.server().save());
    match.join("ada");
    CHECK(cash_in(match) == -1);
    match.join("bob");
    CHECK(cash_in(match) == 7);
}

TEST_CASE("A player's state is read once, from their hello on") {
    const auto store = std::make_shared<GameStore>();
    Match match(saving_to(store));
    MatchClient& ada = match.begin_join("ada");
    REQUIRE(match.step_until([&] { return ada.client().game() != nullptr; }));
    REQUIRE(match.game().connections().empty());
    store->wait_until([](auto& state) { return state.reads.contains("name/ada"); });
    match.settle();
    CHECK(store->state().reads.at("name/ada") == 1);
}

TEST_CASE("A store that cannot be read refuses the start or the login, and nothing is written over") {
    const auto store = std::make_shared<GameStore>();
    {
        Match match(saving_to(store));
        give_wallet(match, match.join("ada"), 12);
    }
    store->change([](auto& state) { state.read_error = "no route"; });
    CHECK_THROWS_AS(Match(saving_to(store)), std::invalid_argument);
    CHECK_THROWS_WITH(Match(saving_to(store)), "cannot load the save eu-1: no route");
    CHECK(store->state().writes == 1);

    store->change([](auto& state) { state.read_error = ""; });
    Match match(saving_to(store));
    store->change([](auto& state) { state.read_error = "no route"; });
    CHECK_THAT(match.join("ada").reason(), ContainsSubstring("cannot read this player's saved state"));
    store->change([](auto& state) { state.read_error = ""; });
    REQUIRE(match.server().save());
    match.join("ada");
    CHECK(cash_in(match) == 12);
}

TEST_CASE("A game that fails leaves the save as it was") {
    const auto store = std::make_shared<GameStore>();
    std::vector<SaveRecord> before;
    {
        Match match(saving_to(store, 1ms));
        match.world().spawn<Account>();
        REQUIRE(match.server().save());
        before = contents_of(*store->records);
        cheques_in(match) = 9;
        const auto snap = [](Actor& /*actor*/) { throw std::runtime_error("snap"); };
        const LevelDescription broken{.name = "vault", .actors = {{"safe", "Account", snap}}};
        SECTION("by its own word") {
            match.engine().fail("the books are cooked");
            CHECK_FALSE(match.server().save());
            match.step();
            CHECK(match.has_logged("keeps its last state"));
        }
        SECTION("half-way through a travel") {
            match.game().travel(broken);
            CHECK_THROWS(match.step());
        }
        SECTION("half-way through a level that is opened outside a tick") {
            CHECK_THROWS(match.engine().open_level(broken));
        }
    }
    CHECK(contents_of(*store->records) == before);
}

TEST_CASE("A restart resumes in the saved level, and says so") {
    const auto store = std::make_shared<GameStore>();
    {
        Match match(saving_to(store));
        REQUIRE(match.server().execute("travel vault").ok);
        match.step();
    }
    MatchOptions options = saving_to(store);
    {
        const Match match(options);
        CHECK(match.world().level().name() == "vault");
        CHECK(match.has_logged("info: the save eu-1 resumes in the level vault, and not in hall"));
    }
    options.levels.pop_back();
    CHECK_THROWS_WITH(Match(options), ContainsSubstring("cannot load the save eu-1: it was made in the level"));
    CHECK(store->state().writes == 2);
}

TEST_CASE("A save is refused without a store, inside a callback, and with bad options") {
    CHECK_THAT(Match(saving_to(nullptr)).server().execute("save").text, ContainsSubstring("--save FILE"));
    CHECK_THROWS_WITH(Match(saving_to(nullptr, -1s)), ContainsSubstring("autosave interval"));
    MatchOptions both = saving_to(make_memory_save_store());
    both.save_file = "world.save";
    CHECK_THROWS_WITH(Match(both), ContainsSubstring("both a save file and a save store"));

    Match match(saving_to(make_memory_save_store()));
    std::string error;
    const Subscription timer = match.world().set_timer(0s, [&] { error = match.server().save().error(); });
    match.step(2);
    CHECK_THAT(error, ContainsSubstring("inside a tick"));
}

SHEAF_MODULE(rebuilt, module) {
    module.add<Account, Cheque, Wallet, Ledger>();
}

TEST_CASE("A match settles and compares across added levels and a reload, which saves first") {
    const auto store = std::make_shared<GameStore>();
    Match match(saving_to(store));
    const MatchClient& ada = match.join("ada");
    const MatchClient& bob = match.join("bob");
    const MatchClient& outdated = match.join("cy", {.modules = std::vector{mint_module()}});
    ada.connection().join_group("guards");
    CHECK(match.server().execute("level add vault guards").text == "added the level vault\n");
    CHECK_THAT(match.server().execute("status").text,
               ContainsSubstring("level: hall\n  added vault: from vault, for the group guards\n"));
    const auto check_views = [&] {
        match.settle();
        const Account& safe = *match.world().find_actor<Account>();
        REQUIRE(ada.find(safe) != nullptr);
        CHECK(ada.find(safe)->balance == 40);
        CHECK(bob.find(safe) == nullptr);
        CHECK(match.differences() == std::vector<std::string>{});
    };
    match.world().find_actor<Account>()->balance = 40;
    check_views();

    REQUIRE(match.reload({"mint", rebuilt_module().describe}).error().empty());
    CHECK(after_crash(*store).world().find_actor<Account>()->balance == 40);
    REQUIRE(match.step_until([&] { return !outdated.is_connected(); }));
    CHECK_THAT(outdated.reason(), ContainsSubstring("needs the new build"));
    check_views();
    CHECK(ada.engine().find_class("Teller") == nullptr);
    CHECK(match.join("dee").is_connected());

    CHECK(match.server().execute("level remove hall").text == "error: no added level is named hall\n");
    CHECK_THAT(match.server().execute("level add attic").text,
               ContainsSubstring("attic") && ContainsSubstring("error"));
    CHECK(match.server().execute("level remove vault").ok);
    match.settle();
    CHECK(ada.world().levels().size() == 1);
}

}  // namespace saving_test
