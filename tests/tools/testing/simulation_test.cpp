#include <sheaf/serialize.hpp>
#include <sheaf/testing.hpp>

#include <catch.hpp>
#include <cereal/types/map.hpp>
#include <temp_folder.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>

namespace simulation_test {

using sheaf::testing::Match;
using sheaf::testing::SimulationOptions;
using sheaf::testing::SimulationResult;
using Kind = sheaf::testing::SimulationFailure::Kind;
using Steps = std::vector<std::string>;

struct Parcel {
    std::optional<double> weight;
    std::map<std::string, std::uint8_t> marks;
    std::vector<Parcel> contents;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(weight), CEREAL_NVP(marks), CEREAL_NVP(contents));
    }
};

class Token : public sheaf::Actor {
    SHEAF_CLASS(Token, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().relevance(sheaf::Relevance::owner_only());
    }
};

/// A game with no level and no game mode. The setting `bug` chooses what is wrong with it.
class Bank : public sheaf::WorldSubsystem {
    SHEAF_CLASS(Bank, sheaf::WorldSubsystem);

public:
    sheaf::Replicated<int> balance = 10;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::balance>("balance").on_rep<&Self::on_balance>();
        type.property<&Self::visitors_>("visitors");
        type.property<&Self::unused_>("unused");
        type.server_rpc<&Self::withdraw>("withdraw").reliable().open_to_all();
        type.server_rpc<&Self::redeem>("redeem").reliable().open_to_all();
        type.server_request<&Self::post>("post").open_to_all();
        type.invariant<&Self::is_solvent>("solvent");
    }

    bool has_bug(std::string_view name) const { return engine().setting("bug") == name; }
    bool is_solvent() const { return balance >= 0; }

    void on_init() override {
        if (!has_authority()) return;
        if (has_bug("init")) throw std::runtime_error("no vault");
        game_instance()->logged_in.subscribe(*this, [this](sheaf::Connection& player) { welcome(player); });
    }

    void welcome(sheaf::Connection& player) {
        auto& token = world()->spawn<Token>([&](Token& made) { made.set_owning_connection(&player); });
        token.set_timer(3s, [&token] { token.destroy(); });
        if (has_bug("timers")) set_repeating_timer(1h, [] {});
        // Without the bug the list grows too, but only for a while.
        if (visitors_.size() == 20 && !has_bug("list")) visitors_.erase(0);
        visitors_.push_back(player.player_name());
    }

    void on_balance() {
        if (has_bug("write")) balance += 1;
    }

    void withdraw(int amount) {
        if (amount < 0 && has_bug("crash")) {
            static_cast<void>(std::fputs("a negative amount\n", stderr));
            std::abort();
        }
        for (volatile bool spins = amount < 0 && has_bug("hang"); spins;) continue;
        if (amount < 0 && has_bug("fail")) engine().fail("a negative amount");
        if (amount >= 0 && (amount <= balance || has_bug("overdraft"))) balance -= amount;
    }

    void redeem(const sheaf::Ref<Token>& token) {
        if (has_bug("missing") && token.state() != sheaf::RefState::null) log().info(token->name());
    }

    sheaf::Result<int> post(const Parcel& parcel, const std::string& address) {
        if (has_bug("nan") && !parcel.contents.empty() && std::isnan(parcel.contents[0].weight.value_or(0)))
            throw std::runtime_error("no weight");
        if (has_bug("long") && address.size() > 1000) throw std::runtime_error("too long");
        if (has_bug("echo")) throw std::runtime_error(std::to_string(parcel.marks.at("k")) + " to " + address);
        return 1;
    }

    sheaf::ReplicatedArray<std::string> visitors_;
    sheaf::Replicated<int> unused_ = 0;
};

const sheaf::ModuleDefinition bank{"bank", [](sheaf::ModuleBuilder& module) { module.add<Bank, Token>(); }};

SimulationOptions with_bug(const std::string& bug) {
    return {.modules = {bank}, .settings = {{"bug", bug}}, .ticks = 60, .hang_limit = 1min, .shrink_limit = 1h};
}

sheaf::testing::SimulationFailure only_failure(const SimulationResult& result) {
    INFO(result.report);
    REQUIRE(result.failures.size() == 1);
    return result.failures.front();
}

/// The last step of the shrunk failure, without its player's name.
std::string last_step_of(const std::string& bug, Kind kind, std::size_t most_steps = 2) {
    const sheaf::testing::SimulationFailure failure = only_failure(sheaf::testing::simulate(with_bug(bug)));
    CAPTURE(failure.message, failure.steps);
    CHECK(failure.kind == kind);
    CHECK(failure.steps.size() <= most_steps);
    REQUIRE(!failure.steps.empty());
    return failure.steps.back().substr(failure.steps.back().find(' ') + 1);
}

TEST_CASE("a match throws for a broken invariant once, on whichever side") {
    Match match({.modules = {bank}});
    const sheaf::testing::MatchClient& ada = match.join("ada");
    match.settle();
    const bool is_on_client = GENERATE(false, true);
    (is_on_client ? ada.world() : match.world()).subsystem<Bank>()->balance = -1;
    CHECK_THROWS_WITH(match.step(), ContainsSubstring("the invariant \"solvent\" of Bank is broken"));
    CHECK(match.has_logged("solvent") == !is_on_client);
    CHECK(ada.has_logged("solvent"));
    CHECK_NOTHROW(match.step());
}

TEST_CASE("outside a test only a strict engine checks invariants") {
    const bool is_strict = GENERATE(false, true);
    sheaf::Engine engine({.modules = {bank}, .log_sink = [](auto, auto) {}, .strict = is_strict});
    engine.open_level({}).subsystem<Bank>()->balance = -1;
    engine.tick(1s);
    CHECK(engine.failure().has_value() == is_strict);
}

TEST_CASE("a sound game passes its simulation, with any number of jobs") {
    SimulationOptions options = with_bug("none");
    options.last_seed = 4;
    const SimulationResult result = sheaf::testing::simulate(options);
    INFO(result.report);
    CHECK(result.passed());
    CHECK(result.seeds == 4);
    const auto receipt = [&](const std::string& member) {
        const auto found = std::ranges::find(result.receipts, member, &sheaf::testing::Receipt::member);
        REQUIRE(found != result.receipts.end());
        return *found;
    };
    CHECK(receipt("Bank.balance").by_others);
    CHECK(!receipt("Bank.unused").by_others);
    CHECK(receipt("Bank.post").run > 0);

    options.last_seed = 3;
    const std::string alone = sheaf::testing::simulate(options).report;
    options.jobs = 2;
    CHECK(sheaf::testing::simulate(options).report == alone);
}

TEST_CASE("a simulation with no module at all passes") {
    CHECK(sheaf::testing::simulate({.last_seed = 2, .ticks = 30, .hang_limit = 1min}).passed());
}

TEST_CASE("a simulation sends a NaN deep inside a struct, and shrinks all around it") {
    CHECK(last_step_of("nan", Kind::exception) ==
          R"(calls post({weight: none, marks: [], contents: [{weight: nan, marks: [], contents: []}]}, "") on <Bank>)");
}

TEST_CASE("a simulation sends long strings, and shortens them") {
    CHECK_THAT(last_step_of("long", Kind::exception), ContainsSubstring(R"(, "x"*1)"));
}

TEST_CASE("a simulation sends dead references") {
    CHECK(last_step_of("missing", Kind::exception) == "calls redeem(destroyed) on <Bank>");
}

TEST_CASE("a simulation reports a game that gives up") {
    CHECK(last_step_of("fail", Kind::error) == "calls withdraw(-1) on <Bank>");
}

TEST_CASE("a step can refer to what is gone, and to what its client cannot see") {
    const std::string target = GENERATE("destroyed", "<unseen bob's Token>");
    const SimulationResult result = sheaf::testing::replay(
        with_bug("missing"),
        {"ada joins", "100 ticks pass", "bob joins", "ada calls redeem(" + target + ") on <Bank>"});
    CHECK_THAT(only_failure(result).message, ContainsSubstring("redeem threw: cannot follow a Ref"));
}

TEST_CASE("a simulation names a broken invariant, and skips the calls that it is told to") {
    SimulationOptions options = with_bug("overdraft");
    const sheaf::testing::SimulationFailure failure = only_failure(sheaf::testing::simulate(options));
    CHECK(failure.kind == Kind::invariant);
    CHECK_THAT(failure.message, ContainsSubstring("on the server, ") && ContainsSubstring("\"solvent\""));
    CHECK_THAT(failure.test,
               ContainsSubstring("SHEAF_DECLARE_MODULE(bank);") && ContainsSubstring(failure.steps.back()));

    options.last_seed = failure.seed;
    options.skipped_calls = {"Bank.withdraw"};
    CHECK(sheaf::testing::simulate(options).passed());
}

TEST_CASE("a simulation that keeps going reports one bug once, even one that takes no step") {
    SimulationOptions options = with_bug("init");
    options.last_seed = 3;
    options.keeps_going = true;
    const SimulationResult result = sheaf::testing::simulate(options);
    CHECK(result.seeds == 3);
    CHECK(only_failure(result).steps.empty());
    CHECK_THAT(only_failure(result).message, ContainsSubstring("no vault"));
}

TEST_CASE("a simulation finds a client that differs from the server") {
    CHECK(last_step_of("write", Kind::difference, 4) == "clients catch up, and are compared with the server");
}

TEST_CASE("a count that only grows is a failure, unless it stops or may grow") {
    const Steps visits{"ada joins", "ada leaves",
                       "all that happens again and again, and those who left return under new names"};
    const auto play = [&](const std::string& bug, const Steps& may_grow = {}) {
        SimulationOptions options = with_bug(bug);
        options.tick_rate = 5;
        options.growth_limit = 30;
        options.may_grow = may_grow;
        return sheaf::testing::replay(options, visits);
    };
    CHECK_THAT(only_failure(play("list")).message,
               ContainsSubstring("the number of elements in Bank.visitors on the server only grows"));
    CHECK_THAT(only_failure(play("timers")).message,
               ContainsSubstring("the number of timers on the server only grows"));
    CHECK(play("none").passed());
    CHECK(play("list", {"Bank.visitors"}).passed());
}

TEST_CASE("a simulation outlives a crash, and traces the match up to it", "[linux]") {
    const support::TempFolder folder;
    SimulationOptions options = with_bug("crash");
    options.trace_folder = folder.root();
    const sheaf::testing::SimulationFailure failure = only_failure(sheaf::testing::simulate(options));
    CHECK(failure.message == "the game crashed: Aborted, after it printed: a negative amount");
    CHECK(failure.steps.size() == 2);
    CHECK_THAT(folder.read("seed-" + std::to_string(failure.seed) + "/server.jsonl"), ContainsSubstring("Bank"));
}

TEST_CASE("a simulation outlives a hang", "[linux]") {
    SimulationOptions options = with_bug("hang");
    options.hang_limit = 1s;
    const SimulationResult result = sheaf::testing::replay(options, {"ada joins", "ada calls withdraw(-1) on <Bank>"});
    CHECK(only_failure(result).kind == Kind::hang);
    CHECK_THAT(only_failure(result).test, !ContainsSubstring("    options.isolated = false"));
}

TEST_CASE("steps that were written by hand are replayed, or refused with the cause") {
    const auto play = [](const std::string& step) {
        return sheaf::testing::replay(with_bug("echo"), {"ada joins over a link with loss=10%,delay=50ms", step});
    };
    CHECK_THAT(only_failure(play(R"(ada calls post({1.5, [{"k", 7}], []}, "a\"\x42") on <Bank>)")).message,
               ContainsSubstring("post threw: 7 to a\"B"));
    CHECK_THAT(play("bob leaves").report, ContainsSubstring("note: \"bob leaves\" was left out"));
    CHECK_THAT(play("ada calls redeem(<Token #2>) on <Bank>").report, ContainsSubstring("was left out"));

    CHECK_THROWS_WITH(play("ada dances"), ContainsSubstring("ada dances"));
    CHECK_THROWS_WITH(play("ada calls withdraw(1 on <Bank>"), ContainsSubstring("not a step"));
    CHECK_THROWS_WITH(play("ada calls rob() on <Bank>"),
                      ContainsSubstring("Bank has no server RPC or request named rob"));
    CHECK_THROWS_WITH(play("ada calls withdraw(3000000000) on <Bank>"),
                      ContainsSubstring("is not a whole number from"));
    CHECK_THROWS_WITH(play("ada calls withdraw(1, 2) on <Bank>"), ContainsSubstring("too many values"));
    CHECK_THROWS_WITH(play("the server travels to moon"), ContainsSubstring("no level named"));
}

}  // namespace simulation_test
