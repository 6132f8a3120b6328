#include "catch.hpp"
#include "html/page_feed.hpp"
#include "sample_trace.hpp"
#include "scratch.hpp"

#include <filesystem>
#include <string>

namespace trace_tests::inspector_page {

/// The traces in the page `p`.
std::string data_in(const Scratch& scratch) {
    const std::string page = scratch.read("p");
    return page.substr(page.find("\n<script type=\"application/jsonl\">"));
}

std::string data_of(std::string_view trace, const std::string& options = {}) {
    const Scratch scratch;
    scratch.write("t", trace);
    const Outcome outcome = scratch.run("html t -o p " + options);
    CHECK(outcome.err.empty());
    CHECK(outcome.exit_code == 0);
    return data_in(scratch);
}

/// A line that a server sent on the channel of actor #4. `members` come after `actor`.
std::string bunch_line(int tick, const std::string& members) {
    return R"({"type":"bunch","tick":)" + std::to_string(tick) + R"(,"dir":"send","conn":1,"packet":)" +
           std::to_string(tick) + R"(,"channel":0,"actor":4,"bits":8,)" + members + "}\n";
}

std::string update_line(int tick, const std::string& properties) {
    return bunch_line(tick, R"("blocks":[{"guid":4,"class":"Bag","bits":8,"properties":{)" + properties + "}}]");
}

constexpr const char* server_header = "{\"type\":\"header\",\"format\":1,\"role\":\"authority\"}\n";

TEST_CASE("the page holds its script and the traces, and forbids every request") {
    const Scratch scratch;
    scratch.write("ada", sample_trace());
    scratch.write("server", server_header + update_line(1, R"("coins":3)"));
    REQUIRE(scratch.run("html server - -o p < ada").exit_code == 0);
    const std::string page = scratch.read("p");
    CHECK(count_of(page, "content=\"default-src 'none'; script-src 'sha256-") == 1);
    CHECK(count_of(page, "function renderTimeline(") == 1);
    CHECK(count_of(page, "\nimport ") == 0);
    CHECK(count_of(data_in(scratch), R"({"type":"file")") == 2);
    CHECK(count_of(data_in(scratch), R"({"type":"bunch")") == 4);
}

TEST_CASE("no string can end the page's data, and no number is rounded") {
    const std::string data =
        data_of(server_header + update_line(1, R"("motto":"</script><!--","seed":18446744073709551615)"));
    CHECK(count_of(data, "<") == 2);
    CHECK(count_of(data, R"("motto":"\u003c/script>\u003c!--","seed":"18446744073709551615")") == 2);
}

TEST_CASE("a reload ends what the channels held, whatever they carry next") {
    const std::string trace =
        server_header +
        bunch_line(1, R"("blocks":[{"guid":6,"class":"Gem","created":true,"actor_is_outer":true,"bits":8}])") +
        R"({"type":"event","tick":3,"event":"reloaded","conn":1,"packet":2})" + "\n" + update_line(4, R"("coins":4)");
    CHECK(count_of(data_of(trace, "--ticks 3"), "Gem") > 0);
    CHECK(count_of(data_of(trace, "--ticks 4"), "Gem") == 0);
}

TEST_CASE("a range of ticks starts from the graph as it stood, and keeps its packets' statuses") {
    const std::string trace =
        server_header +
        update_line(1, R"("coins":1,"items":{"replace":true,"set":[{"id":1,"value":"a"},{"id":2,"value":"b"}],)"
                       R"("remove":[]})") +
        bunch_line(2, R"("blocks":[{"guid":6,"class":"Gem","created":true,"actor_is_outer":true,"bits":8}])") +
        update_line(3, R"("coins":3,"items":{"replace":false,"set":[{"id":3,"value":"c"}],"remove":[1]})") +
        bunch_line(4, R"("blocks":[{"guid":6,"class":"Gem","deleted":true,"bits":8}])") +
        update_line(5, R"("weight":5)") + update_line(6, R"("coins":6)") +
        R"({"type":"event","tick":9,"event":"packet_lost","conn":1,"packet":5})" + "\n";
    const std::string data = data_of(trace, "--ticks 5");
    CHECK(count_of(data, R"({"type":"bunch")") == 1);
    CHECK(count_of(data, "coins") == 1);
    CHECK(count_of(data, R"({"coins":3})") == 1);
    CHECK(count_of(data, R"("replace":true,"set":[{"id":2,"value":"b"},{"id":3,"value":"c"}])") == 1);
    CHECK(count_of(data, "Gem") == 0);
    CHECK(count_of(data, "packet_lost") == 1);
    CHECK(count_of(data_of(trace, "--ticks 3"), R"("class":"Gem")") == 1);
}

TEST_CASE("a close takes an actor's subobjects with it, and a superseded bunch changes nothing") {
    CHECK(count_of(data_of(sample_trace()), R"("kind":"remove")") == 3);
    const std::string late = replaced(update_line(1, R"("coins":1)"), R"("bits":8,)", R"("bits":8,"superseded":true,)");
    const std::string data =
        data_of(server_header + update_line(2, R"("coins":2)") + late + update_line(3, ""), "--ticks 3");
    CHECK(count_of(data, R"({"coins":2})") == 1);
}

std::string status_line(int tick, const std::string& status, int packet) {
    return R"({"type":"event","tick":)" + std::to_string(tick) + R"(,"event":"packet_)" + status +
           R"(","conn":1,"packet":)" + std::to_string(packet) + "}\n";
}

TEST_CASE("a feed reports a loss again once a later piece repairs it, and then no more") {
    sheaf::trace::PageFeed feed("live");
    const auto take = [&](const std::string& records) {
        const sheaf::Result<std::string> data = feed.take(records);
        REQUIRE(data);
        return *data;
    };
    CHECK(count_of(take(server_header + update_line(1, R"("coins":1)")), R"({"type":"header")") == 1);
    CHECK(count_of(take(update_line(2, R"("weight":2)") + status_line(2, "lost", 1)), R"("outcome":"missing")") == 1);
    const std::string repaired =
        take(status_line(3, "acked", 2) + update_line(3, R"("coins":1)") + status_line(4, "acked", 3));
    CHECK(count_of(repaired, R"("name":"coins","outcome":"repaired","by":{"packet":3,)") == 1);
    CHECK(count_of(repaired, R"({"type":"header")") == 0);
    CHECK(count_of(take(update_line(5, R"("coins":5)")), R"({"type":"repair")") == 0);

    const sheaf::Result<std::string> prose = sheaf::trace::page_data("Dear Ada,\n", "letter");
    REQUIRE_FALSE(prose);
    CHECK(prose.error().starts_with("letter: it is not a trace"));
}

TEST_CASE("a client's estimate of the tick does not delay what it reads, nor lengthen its trace") {
    const std::string data = data_of(replaced(server_header, "authority", "proxy") +
                                     R"({"type":"event","tick":900,"event":"rpc_made","guid":4,"rpc":"steer"})" + "\n" +
                                     replaced(update_line(3, R"("coins":3)"), "send", "recv"));
    CHECK(count_of(data, R"({"type":"edit","tick":3,)") == 1);
    CHECK(count_of(data, R"({"type":"end","tick":3})") == 1);
}

TEST_CASE("a client that joins long after the range of ticks is not taken for one of another match") {
    const Scratch scratch;
    const std::string late = replaced(update_line(9000, R"("coins":9)"), R"("conn":1)", R"("conn":2)");
    scratch.write("server", server_header + update_line(1, R"("coins":1)") + update_line(5000, "") + late);
    scratch.write("cy", replaced(server_header, "authority", "proxy") + replaced(late, "send", "recv"));
    const Outcome outcome = scratch.run("html server cy -o p --ticks 1");
    CHECK(outcome.err.empty());
    CHECK(outcome.exit_code == 0);
}

TEST_CASE("a page that cannot be made is refused with the cause, and no file is harmed") {
    const Scratch scratch;
    scratch.write("t", server_header + update_line(1, R"("coins":1)") +
                           update_line(7, R"("motto":")" + std::string(600'000, 'x') + "\""));
    scratch.write("prose", "Dear Ada,\n");
    scratch.write("p", "the earlier page");
    const auto [arguments, cause] = GENERATE(table<std::string, std::string>({
        {"t -o p --max-mib 1", "would pass 1 MiB at tick 7; choose fewer ticks with --ticks"},
        {"t -o p --ticks 50..", "nothing was traced in the ticks that --ticks names"},
        {"t t -o p --ticks 1", "a second server's trace"},
        {"t prose -o p", "prose: it is not a trace"},
        {"absent -o p", "absent: No such file"},
        {"t -o ./t", "would replace this trace"},
        {"t -o absent/p", "absent/p: No such file"},
        {"t -o .", "not a regular file"},
        {"t", "--output is required"},
    }));
    const std::string trace = scratch.read("t");
    const Outcome outcome = scratch.run("html " + arguments);
    CAPTURE(arguments, outcome.err);
    CHECK(outcome.exit_code == 2);
    CHECK(count_of(outcome.err, cause) == 1);
    CHECK(scratch.read("p") == "the earlier page");
    CHECK(scratch.read("t") == trace);
    for (const auto& file : std::filesystem::directory_iterator(scratch.path(""))) {
        CHECK(file.path().extension() != ".part");
    }
}

TEST_CASE("a cut or damaged trace still makes a page") {
    const Scratch scratch;
    const std::string whole = server_header + update_line(1, R"("coins":1)");
    scratch.write("cut", whole + R"({"type":"bunch","ti)");
    scratch.write("damaged", whole + "{\"type\":\n" + update_line(2, R"("coins":2)"));
    CHECK(scratch.run("html cut -o p").exit_code == 0);
    CHECK(count_of(data_in(scratch), R"({"type":"bunch")") == 1);
    const Outcome outcome = scratch.run("html damaged -o p");
    CHECK(outcome.exit_code == 2);
    CHECK(count_of(outcome.err, "damaged:3: line skipped") == 1);
    CHECK(count_of(data_in(scratch), R"({"type":"bunch")") == 2);
}

}  // namespace trace_tests::inspector_page
