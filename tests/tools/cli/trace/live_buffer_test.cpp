#include "played_match.hpp"
#include "stage.hpp"

#include <sheaf/client/client.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/observers/trace_buffer.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <map>
#include <random>
#include <sstream>
#include <thread>

namespace trace_tests::live_buffer {

using namespace sample;
using sheaf::Relevance;
using sheaf::Value;
using sheaf::detail::to_json;
using sheaf::detail::TraceBuffer;
using sheaf::detail::TraceExcerpt;
using sheaf::detail::TraceFilter;

sheaf::testing::MatchOptions keeping(double seconds, std::size_t bytes = sheaf::ServerOptions().trace_buffer_bytes) {
    sheaf::testing::MatchOptions chosen = in_the_yard();
    chosen.configure_server = [=](sheaf::ServerOptions& server) {
        server.trace_buffer = sheaf::Seconds(seconds);
        server.trace_buffer_bytes = bytes;
    };
    return chosen;
}

Lines lines_of(const std::string& text) {
    Lines lines;
    std::istringstream in(text);
    for (std::string line; std::getline(in, line);) lines.push_back(line);
    return lines;
}

bool has_type(const std::string& line, const std::string& type) {
    return line.starts_with(R"({"type":")" + type + '"');
}

std::string member(const Value& record, std::string_view name) {
    const Value* found = record.find(name);
    return found != nullptr ? to_json(*found) : "";
}

/// The decisions that hold at the end of a trace, by connection and subject. It reads on from where it has stopped.
class Standing {
public:
    const std::map<std::string, std::string>& after(const Lines& trace) {
        for (; read_ < trace.size(); ++read_) {
            const std::string& line = trace[read_];
            if (has_type(line, "tracing")) decisions_.clear();
            if (has_type(line, "decision")) add(json_of(line));
            if (!has_type(line, "object") || line.find(R"("state":"gone")") == std::string::npos) continue;
            const std::string prefix = member(json_of(line), "guid") + " ";
            std::erase_if(decisions_, [&](const auto& each) { return each.first.starts_with(prefix); });
        }
        return decisions_;
    }

    /// Conditions are decided only while an actor has a channel, so a trace that has begun since then lacks them.
    [[nodiscard]] static std::string without_conditions(const std::map<std::string, std::string>& decisions) {
        std::string text;
        for (const auto& [subject, state] : decisions) {
            if (subject.find("visibility") == std::string::npos) text.append(subject).append(" ").append(state) += "\n";
        }
        return text;
    }

private:
    void add(const Value& record) {
        const std::string subject = member(record, "guid") + " " + member(record, "conn") + " " +
                                    member(record, "about") + member(record, "property");
        const std::string state = member(record, "state");
        if (state == R"("clear")" || state == R"("visible")" || state == R"("resolved")")
            decisions_.erase(subject);
        else
            decisions_[subject] =
                state + member(record, "rule") + member(record, "target") + member(record, "condition");
    }

    std::size_t read_ = 0;
    std::map<std::string, std::string> decisions_;
};

/// Makes random changes of each kind that a decision depends on. Two with one seed play the same match.
class Director {
public:
    Director(sheaf::testing::MatchOptions chosen, unsigned seed) : stage(std::move(chosen)), random_(seed) {
        stage.match.join("bob");
        stage.ada.set_link(stormy_link());
        for (const char* name : {"Door", "Pump"}) things_.emplace_back(&placed<Thing>(stage.match.world(), name));
        while (things_.size() < 6) things_.emplace_back(&stage.match.world().spawn<Thing>());
    }

    void step(int count = 1) {
        for (; count > 0; --count) {
            change_interest(pick());
            change_values(pick());
            stage.match.step();
        }
    }

    Stage stage;

private:
    Thing& pick() { return *things_[random_() % things_.size()]; }

    void change_interest(Thing& thing) {
        sheaf::Connection& player = stage.match.clients()[random_() % 2]->connection();
        const std::array rules{Relevance::always(), Relevance::owner_only(), Relevance::within(10), Relevance::group()};
        switch (random_() % 9) {
            case 0: return thing.set_relevance(rules.at(random_() % rules.size()));
            case 1: return thing.set_owning_connection(random_() % 2 == 0 ? &player : nullptr);
            case 2: return thing.set_group(random_() % 2 == 0 ? "red" : "");
            case 3: return player.is_in_group("red") ? player.leave_group("red") : player.join_group("red");
            case 4: return player.set_view_target(random_() % 4 != 0 ? &thing : nullptr);
            case 5: thing.location = sheaf::Vec3(static_cast<float>(random_() % 30), 0, 0); return;
            case 6: return player.set_bytes_per_second(random_() % 2 == 0 ? 2000 : 1'000'000);
            default: return;
        }
    }

    void change_values(Thing& thing) {
        const std::vector<Part*> parts = thing.components<Part>();
        Part* part = parts.empty() || sheaf::cast<Machine>(&thing) != nullptr ? nullptr : parts.back();
        thing.x = static_cast<int>(random_() % 100);
        switch (random_() % 10) {
            case 0: thing.target = Ref<sheaf::Object>(&pick()); return;
            case 1: pick().target = Ref<sheaf::Object>(part); return;
            case 2: thing.label = std::string(random_() % 3 == 0 ? 2500 : 3, 'l'); return;
            case 3: thing.create_subobject<Part>().text = "new"; return;
            case 4: return part != nullptr ? part->move_to(pick()) : thing.items.push_back("item");
            case 5:
                return part != nullptr ? thing.set_subobject_visibility(*part, sheaf::Visibility::owner_only) : void();
            case 6: return stage.match.world().send_together(thing, pick());
            case 7: thing.call<&Thing::point_at>(Ref<sheaf::Object>(&pick())); return;
            case 8:
                things_.back()->destroy();
                things_.back() = Ref<Thing>(&stage.match.world().spawn<Thing>());
                return;
            default: return;
        }
    }

    std::mt19937 random_;
    std::vector<Ref<Thing>> things_;
};

TEST_CASE("decisions that are recorded as they change are those that a fresh look at every actor finds") {
    const unsigned seed = GENERATE(1U, 2U, 3U);
    Director followed(in_the_yard(), seed);
    Director renewed(in_the_yard(), seed);
    Standing changes;
    Standing fresh;
    for (int tick = 0; tick < 120; ++tick) {
        REQUIRE(renewed.stage.match.server().execute("trace off").ok);
        REQUIRE(renewed.stage.match.server().execute("trace on").ok);
        followed.step();
        renewed.step();
        INFO("seed " << seed << ", tick " << tick);
        const auto& found = changes.after(followed.stage.match.trace());
        const auto& expected = fresh.after(renewed.stage.match.trace());
        REQUIRE(Standing::without_conditions(found) == Standing::without_conditions(expected));
        REQUIRE(std::ranges::includes(found, expected));
    }
    for (const char* state : {"not_relevant", "untouched", "hidden", "visible", "pending", "resolved", "over_budget"})
        CHECK(count_lines(followed.stage.match.trace(), {R"("state":")" + std::string(state)}) > 0);
    CHECK(count_lines(followed.stage.match.trace(), {"undescribed"}) == 0);
}

TEST_CASE("the buffer holds the very records of the trace, whole or piece by piece") {
    Director director(keeping(60), 4);
    const Match& match = director.stage.match;
    const auto buffer = match.server().trace_buffer();
    TraceExcerpt piece = buffer->read();
    std::string followed = piece.text;
    for (int round = 0; round < 6; ++round) {
        director.step(round * 3);
        piece = buffer->read({.after = piece.next});
        CHECK_FALSE(piece.is_whole);
        CHECK(piece.text.empty() == (round == 0));
        followed += piece.text;
    }
    CHECK(piece.next == buffer->end());
    CHECK(piece.last_tick + 1 == match.server().tick_number());
    CHECK((followed == as_file(match.trace())));
    CHECK((buffer->read().text == followed));

    const Scratch scratch;
    REQUIRE(buffer->write_to(scratch.path("all")));
    CHECK((scratch.read("all") == followed));
    CHECK_THAT(buffer->write_to("/dev/full").error(), ContainsSubstring("/dev/full") && ContainsSubstring("No space"));
}

TEST_CASE("a buffer that has dropped ticks starts with all that stood then") {
    Director director(keeping(0.5), 5);
    Stage& stage = director.stage;
    stage.thing.secret = "password";
    stage.thing.y = 77;
    director.step(60);
    const TraceExcerpt excerpt = stage.match.server().trace_buffer()->read();
    CHECK(excerpt.last_tick - excerpt.first_tick + 1 == 15);
    CHECK(excerpt.first_tick == stage.match.server().trace_buffer()->first_tick());

    const Lines late = lines_of(excerpt.text);
    CHECK(number_in(json_of(late.front()), "began_at") == excerpt.first_tick);
    CHECK(count_lines(late, {R"("state":"joined","earlier":true)"}) == 2);
    CHECK(count_lines(late, {R"("name":"Default__Thing","acked":true)"}) == 2);
    CHECK(count_lines(late, {stage.thing.path(), R"("y":77)", R"("secret":"password")", R"("earlier":true)"}) == 1);
    CHECK(Standing().after(late) == Standing().after(stage.match.trace()));
    for (const char* type : {"change", "packet"}) {
        const auto in_window = [&](const Lines& trace) {
            Lines chosen;
            std::ranges::copy_if(trace, std::back_inserter(chosen), [&](const std::string& line) {
                return has_type(line, type) && number_in(json_of(line), "tick") >= excerpt.first_tick;
            });
            return chosen;
        };
        CHECK(in_window(late) == in_window(stage.match.trace()));
    }

    const Scratch scratch;
    scratch.write("late", excerpt.text);
    const Outcome rules = scratch.run("check late");
    INFO(rules.out << rules.err);
    CHECK(rules.exit_code == 0);
    CHECK_THAT(scratch.run("why " + stage.thing.name() + ".secret --client ada late").out,
               ContainsSubstring("is owner-only"));
}

TEST_CASE("a query bounds its text, chooses its ticks, and starts afresh if its cursor has been dropped") {
    Stage stage(keeping(4));
    stage.match.join("bob");
    const auto buffer = stage.match.server().trace_buffer();
    const auto play = [&](int ticks) {
        for (int tick = 0; tick < ticks; ++tick) {
            stage.thing.x = *stage.thing.x + 1;
            stage.match.step();
        }
    };
    const sheaf::detail::TraceCursor old = buffer->end();
    play(130);
    CHECK(buffer->read({.after = old}).is_whole);
    CHECK(buffer->read({.after = buffer->end() + 1}).is_whole);

    const TraceExcerpt all = buffer->read();
    const TraceExcerpt half = buffer->read({.max_bytes = all.text.size() / 2});
    CHECK(half.last_tick == all.last_tick);
    CHECK(half.text.size() > all.text.size() / 4);
    CHECK(half.text.size() < all.text.size() * 55 / 100);
    const TraceExcerpt least = buffer->read({.max_bytes = 1});
    CHECK(least.first_tick == all.last_tick);

    const TraceExcerpt older = buffer->read({.until = all.first_tick + 10});
    CHECK(older.first_tick == all.first_tick);
    CHECK(older.last_tick == all.first_tick + 10);
    // The second reader of a cursor finds no writer that has stopped there.
    for (int reader = 0; reader < 2; ++reader)
        CHECK((older.text + buffer->read({.after = older.next}).text == all.text));
    CHECK(buffer->read({.after = older.next, .max_bytes = 1000}).is_whole);

    const Lines bobs = lines_of(buffer->read({.filter = *TraceFilter::parse("conn=bob")}).text);
    CHECK(count_lines(bobs, {R"("type":"bunch")", R"("conn":2,)"}) >= 120);
    CHECK(count_lines(bobs, {R"("type":"bunch")", R"("conn":1,)"}) == 0);
}

TEST_CASE("the buffer keeps to its bytes, and a tick takes no more of them for idle actors") {
    const auto ticks_kept = [](int idle_actors) {
        sheaf::testing::MatchOptions chosen = keeping(3600, 20'000);
        chosen.trace = false;
        Stage stage(chosen);
        for (int count = 0; count < idle_actors; ++count) stage.match.world().spawn<Pebble>();
        stage.calm();
        for (int tick = 0; tick < 200; ++tick) {
            stage.thing.x = tick % 2;
            stage.match.step();
        }
        return stage.match.server().tick_number() - stage.match.server().trace_buffer()->first_tick();
    };
    const std::uint64_t alone = ticks_kept(0);
    CHECK(alone > 50);
    CHECK(alone < 200);
    CHECK(ticks_kept(200) + 2 >= alone);
}

TEST_CASE("a trace that starts beside the buffer describes the match, and both go on through a reload") {
    sheaf::testing::MatchOptions chosen = keeping(60);
    chosen.trace = false;
    const Scratch scratch;
    Stage stage(chosen);
    const std::string name = stage.thing.name();
    stage.thing.label = "before";
    stage.calm();
    REQUIRE(stage.match.server().execute("trace to " + scratch.path("file")).ok);
    stage.match.step(3);
    REQUIRE(stage.match.reload(game_module()));
    stage.match.world().actors<Thing>().back()->label = "after";
    converge(stage.match);

    scratch.write("buffer", stage.match.server().trace_buffer()->read().text);
    for (const std::string file : {"file", "buffer"}) {
        const Lines trace = lines_of(scratch.read(file));
        CHECK(count_lines(trace, {R"("event":"reloaded")"}) == 1);
        CHECK(count_lines(trace, {name, R"("label":"before")", R"("earlier":true)"}) == (file == "file" ? 1 : 0));
        CHECK(scratch.run("check " + file).exit_code == 0);
        CHECK_THAT(scratch.run("why " + name + ".label " + file).out, ContainsSubstring(R"(ada has label = "after")"));
    }
}

TEST_CASE("a writer that is held up delays no tick, and says which ticks it has left out") {
    const Scratch scratch;
    const std::string pipe = scratch.path("pipe");
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    const int unread = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);  // NOLINT(*-vararg)
    const auto discard = [](auto... /*line*/) {};
    std::optional<sheaf::Server> server(std::in_place, sheaf::ServerOptions{.modules = {game_module()},
                                                                            .port = 0,
                                                                            .trace_file = pipe,
                                                                            .log_sink = discard,
                                                                            .trace_buffer = sheaf::Seconds(60),
                                                                            .trace_buffer_bytes = 50'000});
    sheaf::Client ada({.modules = {game_module()},
                       .port = server->port(),
                       .player_name = "ada",
                       .trace_file = scratch.path("ada"),
                       .log_sink = discard});
    auto& thing = server->world().spawn<Thing>();
    const std::string name = thing.name();
    const auto deadline = sheaf::detail::steady_now() + std::chrono::seconds(100);
    const auto play_until = [&](const auto& is_done) {
        while (!is_done() && sheaf::detail::steady_now() < deadline) {
            if (server->state() == sheaf::ServerState::running)
                thing.label = std::to_string(server->tick_number()) + std::string(500, 'l');
            server->tick();
            ada.tick();
        }
    };
    play_until([&] { return ada.world() != nullptr && ada.world()->find_actor<Thing>() != nullptr; });
    // These ticks make far more text than a pipe holds.
    const std::uint64_t blocked_by = server->tick_number() + 200;
    play_until([&] { return server->trace_buffer()->first_tick() > blocked_by; });

    std::string written;
    std::atomic<bool> has_resumed = false;
    std::thread reader([&] {
        fcntl(unread, F_SETFL, 0);  // NOLINT(*-vararg)
        std::array<char, 4096> bytes{};
        for (ssize_t size = 0; (size = read(unread, bytes.data(), bytes.size())) > 0;) {
            written.append(bytes.data(), static_cast<std::size_t>(size));
            has_resumed = has_resumed || written.find(R"("state":"on")") != std::string::npos;
        }
    });
    play_until([&] { return has_resumed.load(); });
    thing.x = 42;
    server->finish();
    play_until([&] { return server->state() == sheaf::ServerState::stopped && ada.disconnection(); });
    server.reset();
    reader.join();
    close(unread);

    const Lines trace = lines_of(written);
    const auto gap = std::ranges::find_if(trace, [](const std::string& line) { return has_type(line, "omitted"); });
    REQUIRE(gap != trace.end());
    const Value omitted = json_of(*gap);
    CHECK(member(omitted, "reason") == R"("behind")");
    CHECK(number_in(omitted, "from") == number_in(json_of(gap[-2]), "tick") + 1);
    CHECK(number_in(omitted, "tick") >= blocked_by);
    CHECK(number_in(omitted, "tick") + 1 == number_in(json_of(gap[1]), "tick"));
    CHECK_THAT(gap[-1], ContainsSubstring(R"("state":"off","reason":"behind")"));
    CHECK_THAT(gap[1], ContainsSubstring(R"("state":"on","reason":"behind")"));

    scratch.write("server", written);
    for (const char* command : {"check server", "diff server ada", "stats server", "html server ada -o page"}) {
        const Outcome outcome = scratch.run(command);
        INFO(command << ": " << outcome.out << outcome.err);
        CHECK(outcome.exit_code == 0);
        CHECK_THAT(outcome.err, ContainsSubstring("the trace has gaps where its writer fell behind"));
    }
    CHECK_THAT(scratch.run("why " + name + ".x server ada").out, ContainsSubstring("ada has x = 42"));
}

}  // namespace trace_tests::live_buffer
