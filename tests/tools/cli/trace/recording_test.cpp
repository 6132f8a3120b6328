#include "scratch.hpp"
#include "stage.hpp"

#include <sheaf/observers/json.hpp>
#include <sheaf/observers/trace_writer.hpp>
#include <sheaf/readers/json_reader.hpp>

#include <map>
#include <tuple>

namespace recording {

using namespace sample;
using Catch::Matchers::ContainsSubstring;
using sheaf::Value;
using Packets = std::vector<std::vector<std::uint8_t>>;

std::uint64_t number(const Value& record, const char* name) {
    return record.find(name) != nullptr ? *record.find(name)->as<std::uint64_t>() : 0;
}

std::string text(const Value& record, const char* name) {
    return record.find(name) != nullptr ? *record.find(name)->as<std::string>() : "";
}

std::vector<Value> records(const Lines& trace, const std::string& type) {
    std::vector<Value> found;
    std::string error;
    for (const std::string& line : trace) {
        if (line.starts_with(R"({"type":")" + type + '"'))
            found.push_back(sheaf::detail::parse_json(line, error).value());
    }
    return found;
}

auto packet_key(const Value& record) {
    return std::tuple(text(record, "dir"), number(record, "conn"), number(record, "packet"));
}

/// Opens, updates, split bunches, calls both ways, removals and closes, over a bad link.
void play(Stage& stage) {
    stage.ada.set_link(bad_link());
    stage.thing.set_owning_connection(&stage.ada.connection());
    for (int i = 1; i <= 8; ++i) {
        auto& machine = stage.match.world().spawn<Machine>();
        machine.location = sheaf::Vec3(1, 2, 3);
        auto& part = stage.thing.create_subobject<Part>();
        stage.thing.target = Ref<sheaf::Object>(&machine);
        stage.thing.label = std::string(i == 4 ? 4000 : 4, 'l');
        copy_of(stage.ada, stage.thing).call<&Thing::order>(i);
        copy_of(stage.ada, stage.thing).call<&Thing::knock>(Ref<sheaf::Object>(), std::string(i == 5 ? 3000 : 3, 'k'));
        stage.thing.call<&Thing::ping>(i);
        stage.match.step(6);
        stage.thing.x = i * 1000;
        stage.match.step(6);
        part.destroy();
        machine.destroy();
    }
    converge(stage.match);
}

void check_packets_add_up(const Lines& trace) {
    std::map<std::tuple<std::string, std::uint64_t, std::uint64_t>, std::uint64_t> unexplained;
    for (const Value& packet : records(trace, "packet")) {
        // Acks, a tick and padding.
        CHECK(number(packet, "overhead") < 400);
        unexplained[packet_key(packet)] +=
            number(packet, "bytes") * 8 - number(packet, "overhead") - number(packet, "filtered");
    }
    for (const Value& bunch : records(trace, "bunch")) unexplained[packet_key(bunch)] -= number(bunch, "bits");
    REQUIRE_FALSE(unexplained.empty());
    for (const auto& [key, bits] : unexplained) CHECK(bits == 0);
}

void check_tiling(const Value& map) {
    std::uint64_t end = 0;
    for (const Value& span : *map.find("spans")->as<Value::List>()) {
        CHECK(number(span, "offset") == end);
        end += number(span, "bits");
        // Bits that the other spans miss would end up here.
        if (text(span, "what") == "end") CHECK(number(span, "bits") <= 2);
    }
    CHECK(end == number(map, "bits"));
    CHECK(text(map, "hex").size() == (end + 7) / 8 * 2);
}

std::string bits_of(const std::vector<std::uint8_t>& bytes, std::size_t count) {
    std::string bits;
    for (std::size_t n = 0; n < count; ++n) bits += ((bytes[n / 8] >> (n % 8)) & 1) != 0 ? '1' : '0';
    return bits;
}

std::string bits_of(const Value& bunch) {
    const std::string hex = text(bunch, "hex");
    std::vector<std::uint8_t> bytes;
    for (std::size_t at = 0; at < hex.size(); at += 2)
        bytes.push_back(static_cast<std::uint8_t>(std::stoi(hex.substr(at, 2), nullptr, 16)));
    return bits_of(bytes, number(bunch, "bits"));
}

TEST_CASE("Spans tile each bunch, and bunches add up to their packets, on both sides") {
    Stage stage(in_the_yard());
    play(stage);
    for (const Lines* trace : {&stage.match.trace(), &stage.ada.trace()}) {
        check_packets_add_up(*trace);
        for (const Value& bunch : records(*trace, "bunch")) {
            INFO(sheaf::detail::to_json(bunch).substr(0, 2000));
            check_tiling(bunch);
            if (const Value* body = bunch.find("body")) check_tiling(*body);
        }
        CHECK(count_lines(*trace, {R"("body":)"}) > 0);
        for (const std::string what :
             {"channel", "header", "export", "spawn", "block", "field", "call", "part", "end"}) {
            CHECK(count_lines(*trace, {R"("what":")" + what}) > 0);
        }
    }
}

TEST_CASE("A bunch's hex is the bits on the wire, and a field's span holds its value") {
    Stage stage;
    Packets packets;
    stage.ada.to_client().tap(
        [&](std::span<const std::uint8_t> packet) { packets.emplace_back(packet.begin(), packet.end()); });
    stage.thing.x = 3;
    stage.thing.label = "needle";
    stage.thing.create_subobject<Part>().text = "hay";
    stage.match.step();
    stage.ada.to_client().tap({});

    const Value sent = records(stage.match.trace(), "bunch").back();
    const Value received = records(stage.ada.trace(), "bunch").back();
    CHECK(*sent.find("spans") == *received.find("spans"));
    CHECK(text(sent, "hex") == text(received, "hex"));
    CHECK_THAT(bits_of(packets.at(0), packets.at(0).size() * 8), ContainsSubstring(bits_of(sent)));
    const Value::List& spans = *sent.find("spans")->as<Value::List>();
    const auto label = std::ranges::find(spans, "label", [](const Value& span) { return text(span, "name"); });
    REQUIRE(label != spans.end());
    // The flag for the next field comes last.
    CHECK(bits_of(sent)
              .substr(number(*label, "offset"), number(*label, "bits") - 1)
              .ends_with(bits_of({'n', 'e', 'e', 'd', 'l', 'e'}, 48)));
}

TEST_CASE("Tracing changes neither the bits on the wire nor the work counted") {
    const auto run = [](bool traces) {
        sheaf::testing::MatchOptions chosen = in_the_yard();
        chosen.trace = traces;
        Stage stage(chosen);
        Packets packets;
        stage.ada.to_client().tap(
            [&](std::span<const std::uint8_t> packet) { packets.emplace_back(packet.begin(), packet.end()); });
        play(stage);
        stage.ada.to_client().tap({});
        return std::tuple(packets, stage.match.server().counters().relevance_checks,
                          stage.match.server().counters().encodes);
    };
    CHECK((run(true) == run(false)));
}

TEST_CASE("A decision is written only when it changes") {
    Stage stage;
    const std::size_t before = records(stage.match.trace(), "decision").size();
    for (int i = 0; i < 20; ++i) {
        stage.thing.x = i;
        stage.match.step();
    }
    CHECK(records(stage.match.trace(), "decision").size() == before);
    stage.thing.set_relevance(sheaf::Relevance::owner_only());
    stage.match.step(20);
    CHECK(records(stage.match.trace(), "decision").size() == before + 1);
}

TEST_CASE("An actor that returns before its close is acked waits behind it") {
    Stage stage;
    stage.thing.set_relevance(sheaf::Relevance::owner_only());
    stage.step_and_lose();
    stage.thing.set_relevance(sheaf::Relevance::always());
    converge(stage.match);
    CHECK(count_lines(stage.match.trace(), {"behind_close"}) == 1);
}

TEST_CASE("A source filter keeps what it names, and counts the rest") {
    const auto run = [](const std::string& filter) {
        sheaf::testing::MatchOptions chosen = in_the_yard();
        chosen.configure_server = [&](sheaf::ServerOptions& server) { server.trace_filter = filter; };
        Stage stage(chosen);
        stage.match.join("bob");
        stage.match.world().spawn<Pebble>().cargo = "pebble's";
        placed<Thing>(stage.match.world(), "Door").label = "door's";
        stage.thing.label = "thing's";
        converge(stage.match);
        return stage.match.trace();
    };
    const auto bunches = [](const Lines& trace, const std::string& with) {
        return count_lines(trace, {R"("type":"bunch")", with});
    };
    const Lines filtered = run("conn=bob, class=Pebble, actor=Door");
    CHECK_THAT(filtered.front(), ContainsSubstring(R"("filter":"conn=bob, class=Pebble, actor=Door")"));
    CHECK(bunches(filtered, "pebble's") == 1);
    CHECK(bunches(filtered, "door's") == 1);
    CHECK(bunches(filtered, "thing's") == 0);
    CHECK(bunches(filtered, R"("conn":1,)") == 0);
    check_packets_add_up(filtered);

    const std::vector<Value> counts = records(filtered, "omitted");
    std::size_t accounted = filtered.size() - counts.size();
    for (const Value& count : counts) accounted += number(count, "records");
    CHECK(accounted == run("").size());
    CHECK_THROWS_WITH(run("klass=Pebble"), ContainsSubstring("'klass=Pebble'"));
}

TEST_CASE("The console starts a trace in mid-match, with all that it missed") {
    sheaf::testing::MatchOptions chosen = in_the_yard();
    chosen.trace = false;
    const trace_tests::Scratch scratch;
    Stage stage(chosen);
    sheaf::Server& server = stage.match.server();
    // A split bunch is in flight, and must be sent again after the trace begins.
    stage.thing.label = std::string(4000, 'l');
    stage.step_and_lose();
    CHECK_FALSE(server.execute("trace on").ok);
    CHECK_FALSE(server.execute("trace to " + scratch.path("no/such/folder")).ok);
    REQUIRE(server.execute("trace to " + scratch.path("late")).ok);
    CHECK_FALSE(server.execute("trace to " + scratch.path("late")).ok);
    converge(stage.match);
    for (const char* part : {R"("began_at":)", R"("name":"ada","state":"joined","earlier":true)", R"("type":"export")",
                             R"("name":"Default__Thing","acked":true)", R"("undescribed":true)"}) {
        CHECK_THAT(scratch.read("late"), ContainsSubstring(part));
    }
    CHECK_THAT(scratch.run("why " + stage.thing.name() + ".secret --client ada late").out,
               ContainsSubstring("is owner-only"));

    const auto traces = [&](const std::string& command, const std::string& label) {
        REQUIRE(server.execute(command).ok);
        stage.thing.label = label;
        converge(stage.match);
        return scratch.read("late").find(R"("properties":{"label":")" + label) != std::string::npos;
    };
    CHECK_FALSE(traces("trace off", "one"));
    CHECK(traces("trace on", "two"));
    CHECK_FALSE(traces("trace filter class=Pebble", "three"));
    CHECK(traces("trace filter actor=" + stage.thing.name(), "four"));
    CHECK_FALSE(server.execute("trace filter Pebble").ok);
    CHECK(traces("trace filter all", "five"));
}

TEST_CASE("A .zst trace is compressed, and can be read up to its last flush") {
    const trace_tests::Scratch scratch;
    sheaf::detail::TraceWriter writer({}, scratch.path("t.zst"), sheaf::Log("test"));
    for (std::uint64_t i = 1; i <= 2000; ++i)
        writer.event(i, "packet_lost", {{"conn", {std::uint64_t{1}}}, {"packet", {i}}});
    writer.flush();
    CHECK(scratch.read("t.zst").size() < 20'000);
    CHECK(trace_tests::count_of(scratch.run("show t.zst").out, "packet_lost") == 2000);
}

}  // namespace recording
