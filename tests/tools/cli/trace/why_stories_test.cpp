// `why` on calls, absent players, a client's own writes and prediction.
#include "played_match.hpp"
#include "stage.hpp"
#include "why/answer.hpp"

#include <sheaf/serialize.hpp>

#include <stdexcept>
#include <string>
#include <utility>

namespace why_stories {

using namespace sample;
using Catch::Matchers::ContainsSubstring;
using sheaf::Relevance;
using trace_tests::as_file;

class Shrine : public sheaf::Actor {
    SHEAF_CLASS(Shrine, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().field<&Self::age>("age");
        type.property<&Self::location>("location").interpolated();
        type.server_request<&Self::pray>("pray").open_to_all();
        type.server_rpc<&Self::curse>("curse").reliable().open_to_all();
        type.multicast_rpc<&Self::glow>("glow").reliable().at_view_time();
    }

public:
    int age = 0;

    sheaf::Result<int> pray(int coins) {
        if (coins == 0) return sheaf::Error{"too cheap"};
        return coins * 2;
    }
    void curse() { throw std::runtime_error("cursed"); }
    void glow() { ++age; }
};

class Kite : public sheaf::Actor {
    SHEAF_CLASS(Kite, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().survives_travel().update_rate_by_distance({{10, 30}, {1000, 1}});
        type.property<&Self::height>("height").extrapolated(0.5);
        type.property<&Self::colour>("colour");
    }

public:
    Replicated<float> height = 0;
    Replicated<int> colour = 0;
};

class Dart : public sheaf::Actor {
    SHEAF_CLASS(Dart, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

struct Pedals {
    int speed = 0;
    bool throws = false;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(speed), CEREAL_NVP(throws));
    }
};

class Cyclist : public sheaf::Actor {
    SHEAF_CLASS(Cyclist, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::metres>("metres").predicted();
        type.input<&Self::step>("pedals");
    }

    void step(const Pedals& pedals, const sheaf::Step& step) {
        metres += pedals.speed;
        if (pedals.throws && has_darts) step.spawn_predicted<Dart>(*this);
    }

public:
    Replicated<int> metres = 0;
    bool has_darts = true;
};

SHEAF_MODULE(fair, module) {
    module.add<Shrine>();
    module.add<Kite>();
    module.add<Dart>();
    module.add<Cyclist>();
}

sheaf::testing::MatchOptions at_the_fair() {
    return {.modules = {game_module(), fair_module()}, .levels = {yard()}};
}

struct Fair : Stage {
    explicit Fair(sheaf::testing::MatchOptions chosen = at_the_fair()) : Stage(std::move(chosen)) {}

    [[nodiscard]] trace_tests::Outcome run(const std::string& arguments) const {
        trace_tests::save_traces(scratch, match);
        return scratch.run(arguments);
    }
    /// Checks the cause and a part of the verdict, and gives the whole answer as JSON.
    std::string check(const std::string& question, const std::string& cause, const std::string& part) const {
        const trace_tests::Outcome outcome = run("why --json " + question);
        INFO(question << ": " << outcome.out << outcome.err);
        REQUIRE(outcome.exit_code == 0);
        const sheaf::Value answer = trace_tests::json_of(outcome.out);
        CHECK(*answer.find("cause")->as<std::string>() == cause);
        CHECK_THAT(*answer.find("verdict")->as<std::string>(), ContainsSubstring(part));
        return outcome.out;
    }
    std::string both(const std::string& subject, const std::string& cause, const std::string& part) const {
        return check(subject + " --client ada server ada", cause, part);
    }
    std::string server(const std::string& subject, const std::string& cause, const std::string& part) const {
        return check(subject + " --client ada server", cause, part);
    }
    [[nodiscard]] std::string mistake(const std::string& subject) const {
        const trace_tests::Outcome outcome = run("why " + subject + " --client ada server ada");
        CHECK(outcome.exit_code == 2);
        return outcome.err;
    }
    [[nodiscard]] std::string tick() const { return std::to_string(match.server().tick_number()); }
    [[nodiscard]] std::string of_thing(const std::string& member) const { return thing.name() + "." + member; }

    /// Steps once, and loses what `ada` sends in that step.
    void step_and_lose_calls() {
        ada.to_server().hold();
        match.step();
        while (!ada.to_server().held().empty()) ada.to_server().drop(0);
        ada.to_server().hold(false);
    }
    void own_thing() {
        thing.set_owning_connection(&ada.connection());
        calm();
    }

    trace_tests::Scratch scratch;
};

TEST_CASE_METHOD(Fair, "why follows a client's call until it runs or is refused") {
    CHECK_THAT(both(of_thing("order"), "not_called", "ada made no call"), ContainsSubstring("call<&Thing::order>()"));
    copy_of(ada, thing).call<&Thing::order>(1);
    converge(match);
    both(of_thing("order"), "refused", "this client does not own the actor");
    CHECK_THAT(server(of_thing("order"), "not_received", "own trace"), ContainsSubstring("not open_to_all()"));

    own_thing();
    copy_of(ada, thing).call<&Thing::order>(-2);
    converge(match);
    both(of_thing("order"), "refused", "its validator refused the arguments");

    copy_of(ada, thing).call<&Thing::order>(3);
    step_and_lose_calls();
    both(of_thing("order"), "in_flight", "order(3)");
    converge(match);
    CHECK_THAT(both(of_thing("order"), "ran", "Of 3 calls: 2 refused, 1 ran."),
               ContainsSubstring("up as lost") && ContainsSubstring("carried it again"));
    server(of_thing("order"), "ran", "Of 2 calls");
}

TEST_CASE_METHOD(Fair, "why tells a client's lost call from one that waits for an earlier one") {
    own_thing();
    Thing& copy = copy_of(ada, thing);
    copy.call<&Thing::nudge>(1);
    copy.call<&Thing::knock>(Ref<sheaf::Object>(), "first");
    step_and_lose_calls();
    copy.call<&Thing::order>(2);
    match.step(2);
    REQUIRE(take_journal(match.engine()).empty());
    both(of_thing("order"), "behind_call", "earlier reliable call");
    converge(match);
    both(of_thing("nudge"), "lost", "an unreliable call is not sent again");
    both(of_thing("order"), "ran", "order(2)");

    // The client's trace goes on beyond the server's.
    scratch.write("short", as_file(match.trace()));
    copy.call<&Thing::order>(3);
    converge(match);
    check(of_thing("order") + " short ada", "unknown", "the server's trace lacks");

    while (copy.call<&Thing::nudge>(2) != CallResult::full) {
    }
    both(of_thing("nudge"), "full", "call() returned full");
}

TEST_CASE_METHOD(Fair, "A refused call on a dead object is a whole sentence, and why names the call") {
    // The client names a placed actor by its path.
    Thing& target = GENERATE(false, true) ? placed<Thing>(match.world(), "Door") : thing;
    const std::string name = target.name();
    copy_of(ada, target).call<&Thing::knock>(Ref<sheaf::Object>(), "hello");
    target.destroy();
    converge(match);
    both(name + ".knock", "refused", "its object was destroyed at tick");
    server(name + ".knock", "refused", "its object was destroyed at tick");
    server(name + ".order", "not_received", "no call of order");
    CHECK_THAT(run("show server --event rpc_refused").out,
               ContainsSubstring("a call on ") && ContainsSubstring(name) &&
                   ContainsSubstring(" was refused: its object does not exist"));
}

TEST_CASE_METHOD(Fair, "why follows a request to its answer") {
    const auto& shrine = match.world().spawn<Shrine>();
    converge(match);
    Shrine& copy = copy_of(ada, shrine);
    const auto cheap = copy.request<&Shrine::pray>(0);
    converge(match);
    server("Shrine.pray", "answered", R"(ada got the answer: the error "too cheap")");

    const auto rich = copy.request<&Shrine::pray>(21);
    match.step();
    step_and_lose();
    REQUIRE(rich.result() == nullptr);
    both("Shrine.pray", "unanswered", "its answer, 42, is on its way");
    converge(match);
    CHECK_THAT(both("Shrine.pray", "answered", "got the answer: 42"), ContainsSubstring("carried its answer again"));

    copy.call<&Shrine::curse>();
    CHECK_THROWS(match.step(3));
    converge(match);
    server("Shrine.curse", "threw", "threw an exception");
}

TEST_CASE_METHOD(Fair, "why follows the server's calls to each player") {
    thing.call<&Thing::tell>("nobody");
    converge(match);
    server(of_thing("tell"), "refused", "the actor has no owning connection");

    thing.call<&Thing::ping>(1);
    step_and_lose();
    converge(match);
    CHECK_THAT(both(of_thing("ping"), "ran", "The call ping(1)"), ContainsSubstring("carried it again"));
    server(of_thing("ping"), "delivered", "reached ada");

    const MatchClient& bob = match.join("bob");
    converge(match);
    check(of_thing("ping") + " --client bob server bob", "not_joined", "no call is kept");
    thing.call_on<&Thing::tell>(bob.connection(), std::string(4000, 't'));
    step_and_lose_calls();
    converge(match);
    check(of_thing("tell") + " --client bob server bob", "ran", "ran on bob");
    CHECK_THAT(server(of_thing("tell"), "refused", "The call"), ContainsSubstring("1 call went to other players"));

    thing.set_relevance(Relevance::group());
    thing.set_group("red");
    bob.connection().join_group("red");
    thing.call<&Thing::ping>(2);
    converge(match);
    server(of_thing("ping"), "not_relevant", "the group 'red' sees it, and ada is not a member");
    check(of_thing("ping") + " --client bob server", "delivered", "ping(2)");

    copy_of(bob, thing).call<&Thing::ping>(3);
    converge(match);
    check(of_thing("ping") + " --client bob server bob", "refused", "only the authority can call clients");
}

TEST_CASE_METHOD(Fair, "why says how an unreliable multicast was lost") {
    thing.call<&Thing::hint>(1);
    step_and_lose();
    converge(match);
    server(of_thing("hint"), "lost", "hint(1)");

    ada.to_client().hold();
    thing.call<&Thing::hint>(2);
    match.step();
    thing.x = 1;
    match.step();
    ada.to_client().deliver(ada.to_client().held().size() - 1);
    ada.to_client().release_all();
    converge(match);
    both(of_thing("hint"), "dropped", "a newer update overtook it");
}

TEST_CASE("why counts as run exactly the calls that ran, over a bad link") {
    sheaf::testing::MatchOptions chosen = at_the_fair();
    chosen.link = bad_link();
    chosen.seed = GENERATE(1U, 2U);
    Fair fair(chosen);
    fair.own_thing();
    for (int i = 0; i < 40; ++i) {
        // Now and then the update is split, and so is a reliable bunch.
        if (i % 16 == 8) fair.thing.label = std::string(3000, static_cast<char>('a' + i / 16));
        fair.thing.call<&Thing::ping>(0);
        fair.thing.call<&Thing::hint>(0);
        copy_of(fair.ada, fair.thing).call<&Thing::order>(0);
        copy_of(fair.ada, fair.thing).call<&Thing::nudge>(0);
        fair.match.step();
    }
    converge(fair.match);
    const Lines on_client = take_journal(fair.ada);
    const Lines on_server = take_journal(fair.match.engine());
    for (const std::string rpc : {"ping", "hint", "order", "nudge"}) {
        const std::size_t ran = count_lines(rpc == "ping" || rpc == "hint" ? on_client : on_server, {rpc + " 0"});
        CHECK((ran == 40) == (rpc == "ping" || rpc == "order"));
        CHECK_THAT(fair.run("why " + fair.of_thing(rpc) + " server ada").out,
                   ContainsSubstring("Of 40 calls:") && ContainsSubstring(" " + std::to_string(ran) + " ran"));
    }
}

TEST_CASE_METHOD(Fair, "why says that a call waits for the view time") {
    auto& shrine = match.world().spawn<Shrine>();
    match.step(30);
    shrine.call<&Shrine::glow>();
    match.step();
    REQUIRE(copy_of(ada, shrine).age == 0);
    both("Shrine.glow", "delayed", "for its tick to be drawn");
    converge(match);
    both("Shrine.glow", "ran", "after waiting for its tick to be drawn");
    CHECK_THAT(server("Shrine.glow", "delivered", "reached ada"), ContainsSubstring("It is at_view_time()"));
}

TEST_CASE_METHOD(Fair, "why knows of a player who is away") {
    ada.cut();
    REQUIRE(match.step_until([&] { return ada.connection().is_away(); }));
    thing.x = 5;
    thing.call<&Thing::ping>(1);
    thing.call<&Thing::hint>(2);
    match.step(2);
    server(of_thing("x"), "away", "ada has been away since tick");
    server(of_thing("y"), "delivered", "ada has been away since tick");
    server(of_thing("ping"), "away", "is still queued");
    server(of_thing("hint"), "dropped", "it is unreliable, and ada was away");

    ada.restore();
    converge(match);
    CHECK_THAT(both(of_thing("x"), "delivered", "x = 5"), ContainsSubstring("ada came back"));
    both(of_thing("ping"), "ran", "ping(1)");
}

TEST_CASE_METHOD(Fair, "why knows of a player who has not joined yet, or has left") {
    const std::string before = " --at " + tick();
    match.step(2);
    const std::string pebble = match.world().spawn<Pebble>().name();
    match.join("bob");
    converge(match);
    check(of_thing("x") + " --client bob server" + before, "not_joined", "bob joins only at tick");
    server(pebble + before, "not_created", "the server creates it at tick");

    ada.connection().kick("rude");
    converge(match);
    thing.x = 5;
    thing.call<&Thing::ping>(1);
    const std::string late = match.world().spawn<Pebble>().name();
    converge(match);
    CHECK_THAT(both(of_thing("x"), "left", "ada was kicked at tick"), ContainsSubstring("ada was kicked: rude"));
    server(of_thing("y"), "delivered", "That is how things stood");
    server(of_thing("ping"), "left", "was not sent to ada");
    server(late, "left", "before the server created it");
}

TEST_CASE_METHOD(Fair, "why and diff name a client's own write, until the server replaces it") {
    // An untouched placed actor has no GUID on the client.
    Thing& original = GENERATE(false, true) ? placed<Thing>(match.world(), "Door") : thing;
    const std::string subject = original.name() + ".x";
    const std::string sent = std::to_string(original.x);
    // The write has its own tick, although the server has been quiet.
    match.step(20);
    const std::string before = " --at " + tick();
    match.step(5);
    copy_of(ada, original).x = 99;
    match.step(2);
    CHECK_THAT(run("why " + subject + " server ada" + before).out, !ContainsSubstring("99"));
    both(subject, "local_write", "ada has x = 99 and not the server's " + sent);
    CHECK_THAT(run("why " + original.name() + " server ada").out, ContainsSubstring("has x = 99, which ada wrote"));
    CHECK_THAT(run("why " + subject + " server").out, ContainsSubstring("whether ada wrote over it"));
    const trace_tests::Outcome diff = run("diff server ada");
    CHECK(diff.exit_code == 1);
    CHECK_THAT(diff.out, ContainsSubstring(original.path() + ": the client wrote x = 99"));

    original.x = 77;
    converge(match);
    CHECK_THAT(both(subject, "delivered", "x = 77"), ContainsSubstring("replaced what ada had written"));
    CHECK(run("diff server ada").exit_code == 0);

    copy_of(ada, original).items.push_back("mine");
    copy_of(ada, original).x = 98;
    match.step();
    copy_of(ada, original).x = 77;
    match.step();
    both(subject, "delivered", "x = 77");
    both(original.name() + ".items", "local_write", "items = {size: 1}");
    original.destroy();
    converge(match);
    CHECK(run("diff server ada").exit_code == 0);
}

TEST_CASE_METHOD(Fair, "why gives each correction's property, size and input, and each stand-in's end") {
    auto& cyclist = match.world().spawn<Cyclist>();
    cyclist.set_owning_connection(&ada.connection());
    match.step(20);
    Cyclist& copy = copy_of(ada, cyclist);
    copy.set_input(Pedals{.speed = 3});
    match.step(10);
    CHECK_THAT(run("why Cyclist.metres server ada").out, ContainsSubstring("ada had no correction"));

    std::string input;
    const auto listening = ada.engine().smoothing().corrected.subscribe(
        [&](const sheaf::Correction& correction) { input = std::to_string(correction.input); });
    cyclist.metres += 40;
    match.step(10);
    CHECK_THAT(both("Cyclist.metres", "delivered", "corrected once: metres, by 40 on input " + input),
               ContainsSubstring("{speed: 3, throws: false}"));
    both("Cyclist", "delivered", "metres, by 40");
    CHECK_THAT(run("diff server ada").out, !ContainsSubstring("the client wrote"));
    CHECK_THAT(server("Cyclist.pedals", "ran", "pedals(input"), ContainsSubstring("It is an input"));

    cyclist.has_darts = false;
    copy.press_input(&Pedals::throws);
    match.step(10);
    both("Dart", "removed", "the server ran that input and sent ada no such actor");
    cyclist.has_darts = true;
    copy.press_input(&Pedals::throws);
    match.step(10);
    for (const Lines* trace : {&match.trace(), &ada.trace()}) CHECK(count_lines(*trace, {R"("spawn_key":)"}) > 0);
    CHECK_THAT(run("show ada").out, ContainsSubstring("spawn key"));
    both("Dart", "adopted", "Of 2 spawns: 1 adopted, 1 removed");
    CHECK_THAT(both(match.world().actors<Dart>().front()->name(), "delivered", "ada has it"),
               ContainsSubstring("stand-in"));
}

TEST_CASE_METHOD(Fair, "why explains keyframes, a rate by distance and a survivor") {
    auto& kite = match.world().spawn<Kite>();
    for (int i = 0; i < 20; ++i) {
        kite.height += 1;
        match.step();
    }
    REQUIRE(copy_of(ada, kite).height < kite.height);
    CHECK_THAT(both("Kite.height", "delivered", "ada has height"),
               ContainsSubstring("made the keyframe") && ContainsSubstring("more than 0.5 off"));

    ada.connection().set_view_target(&thing);
    kite.location = sheaf::Vec3(500, 0, 0);
    match.step(300);
    REQUIRE(match.step_until([&] {
        const bool is_behind = copy_of(ada, kite).colour != kite.colour;
        if (is_behind) return kite.colour > 1;
        kite.colour += 1;
        return false;
    }));
    both("Kite.colour", "update_rate", "at this distance");

    converge(match);
    const std::string first_path = kite.path();
    REQUIRE(match.server().execute("travel yard").ok);
    kite.colour = 1000;
    match.step_server(3);
    both("Kite", "delivered", "ada has it from the last world");
    both("Kite.colour", "not_in_world", "it has survived a travel");
    converge(match);
    both(first_path + ".colour", "delivered", "colour = 1000");
}

TEST_CASE_METHOD(Fair, "why reads the client's trace for a secondary player") {
    ada.game().log_in_local_player({.player_name = "bob"});
    converge(match);
    thing.call_on<&Thing::tell>(ada.connection("bob"), "hello");
    converge(match);
    CHECK_THAT(check(of_thing("tell") + " --client bob server ada", "ran", "hello"),
               ContainsSubstring("bob joined ada's split screen"));
}

TEST_CASE_METHOD(Fair, "why allows for what happened while the trace was off") {
    const MatchClient& bob = match.join("bob");
    auto& pebble = match.world().spawn<Pebble>();
    const std::string name = pebble.name();
    converge(match);
    REQUIRE(match.server().execute("trace off").ok);
    pebble.destroy();
    bob.leave();
    thing.y = 2;
    copy_of(ada, thing).call<&Thing::knock>(Ref<sheaf::Object>(), "unseen");
    converge(match);
    REQUIRE(match.server().execute("trace on").ok);
    thing.x = 1;
    step_and_lose();

    both(of_thing("x"), "in_flight", "had not arrived");
    converge(match);
    both(of_thing("x"), "delivered", "it arrived in packet");
    CHECK_THAT(both(of_thing("y"), "delivered", "y = 2"), ContainsSubstring("The trace lacks what happened"));
    both(name, "destroyed", "where the trace has a gap");
    both(of_thing("knock"), "unknown", "the server's trace lacks");
    check(of_thing("y") + " --client bob server", "left", "while the trace was off");
}

TEST_CASE("why answers from a trace that began in mid-match, with the player away") {
    sheaf::testing::MatchOptions chosen = at_the_fair();
    chosen.trace = false;
    Fair fair(chosen);
    fair.thing.y = 2;
    converge(fair.match);
    fair.ada.cut();
    REQUIRE(fair.match.step_until([&] { return fair.ada.connection().is_away(); }));
    fair.thing.x = 5;
    fair.thing.call<&Thing::ping>(1);
    fair.match.step();
    REQUIRE(fair.match.server().execute("trace to " + fair.scratch.path("late")).ok);
    fair.match.step(2);
    const std::string away = " --at " + fair.tick();
    fair.ada.restore();
    converge(fair.match);
    REQUIRE(fair.match.server().execute("trace off").ok);

    CHECK_THAT(fair.check(fair.of_thing("x") + " late" + away, "away", "may or may not have x = 5"),
               ContainsSubstring("was away already") && ContainsSubstring("The trace begins at tick"));
    fair.check(fair.of_thing("x") + " late", "delivered", "it arrived in packet");
    fair.check(fair.of_thing("ping") + " late", "delivered", "ping(1)");
    fair.check(fair.of_thing("hint") + " late", "not_called", "that the trace does not cover");
    CHECK_THAT(fair.run("why Door late --at 1").err, ContainsSubstring("the trace begins at tick"));
}

TEST_CASE_METHOD(Fair, "why gives the likely cause of a name that matches nothing") {
    match.world().spawn<Shrine>();
    match.step();
    CHECK_THAT(mistake("Treasury.gold"), ContainsSubstring("no module lists it: add module.add<Treasury>()"));
    CHECK_THAT(mistake("Dart"), ContainsSubstring("is loaded") && ContainsSubstring("has not spawned one"));
    CHECK_THAT(mistake("Drat"), ContainsSubstring("did you mean Dart?"));
    CHECK_THAT(mistake("Thing_999"), !ContainsSubstring("module"));
    CHECK_THAT(mistake("Shrine.prey"), ContainsSubstring("lists: pray,"));
    CHECK_THAT(mistake("Shrine.age"), ContainsSubstring("field(), which does not replicate"));
}

TEST_CASE_METHOD(Fair, "why answers from a trace in memory, as the command does") {
    using namespace sheaf::trace;
    thing.x = 7;
    converge(match);
    const std::string question = of_thing("x") + " --client \"ada\" --at=" + tick();
    const std::string trace = as_file(match.trace());
    CHECK(answer_why(trace, *parse_why_query(question)).value() + "\n" == run("why " + question + " server").out);
    CHECK_THAT(answer_why(trace, {.subject = "Dor"}).error(), ContainsSubstring("did you mean"));
    CHECK_THAT(answer_why("", {.subject = "Door"}).error(), ContainsSubstring("it is empty"));
    for (const char* line : {"", "a b", "a --at", "a --at x", "a --what", "\"a"})
        CHECK_THAT(parse_why_query(line).error(), ContainsSubstring("as in: why PATH"));
}

}  // namespace why_stories
