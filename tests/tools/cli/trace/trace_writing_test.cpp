#include "catch.hpp"
#include "sample_trace.hpp"
#include "scratch.hpp"

#include <sheaf/observers/json.hpp>
#include <sheaf/observers/trace_record.hpp>
#include <sheaf/observers/trace_writer.hpp>
#include <sheaf/readers/bunch_reader.hpp>

#include <sys/resource.h>

#include <csignal>

namespace trace_tests::trace_writing {

using namespace sheaf::detail;

/// Makes writes past a size fail, as on a full disk.
class FileSizeLimit {
public:
    explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &previous_);
        const rlimit lower{.rlim_cur = bytes, .rlim_max = previous_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &lower);
    }
    ~FileSizeLimit() {
        setrlimit(RLIMIT_FSIZE, &previous_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    void (*handler_)(int);
    rlimit previous_{};
};

TEST_CASE("a trace is a header and then one line for each record") {
    TraceWriter writer({.role = sheaf::NetRole::proxy, .client = "ada"});
    writer.flush();
    writer.header().tick_rate = 30;
    writer.header().protocol = 2;
    writer.bunch(opening_bunch());
    writer.event(2, "packet_lost", {{"conn", natural(1)}, {"packet", natural(3)}});

    REQUIRE(writer.lines().size() == 3);
    CHECK(writer.lines()[0].starts_with(R"({"type":"header","format":1,"role":"proxy","sheaf":")"));
    CHECK(writer.lines()[0].ends_with(R"(","protocol":2,"tick_rate":30.0,"client":"ada"})"));
    CHECK(writer.lines()[1] ==
          R"({"type":"bunch","tick":1,"dir":"recv","conn":1,"packet":3,"channel":0,"actor":4,"bits":912,)"
          R"("open":true,"close":null,"reliable":true,"exports":[{"guid":3,"outer":0,"name":"arena"},)"
          R"({"guid":5,"outer":3,"name":"Default__GameState"},{"guid":7,"outer":3,"name":"courtyard"}],)"
          R"("archetype":5,"level":7,"spawn":{"location":[1.5,2.0,0.0]},)"
          R"("blocks":[{"guid":4,"class":"GameState","bits":3,"properties":{},"rpcs":[]},)"
          R"({"guid":6,"class":"MatchManager","created":true,"actor_is_outer":true,)"
          R"("bits":22,"properties":{},"rpcs":[]},)"
          R"({"guid":8,"class":"ScoreSubsystem","created":true,"actor_is_outer":false,"outer":6,)"
          R"("bits":41,"properties":{"total":40},"rpcs":[]}]})");
    CHECK(writer.lines()[2] == R"({"type":"event","tick":2,"event":"packet_lost","conn":1,"packet":3})");
}

TEST_CASE("the rarer members of a bunch are written and read back") {
    TracedBunch bunch{.sent = true, .close = CloseReason::travel, .superseded = true, .part = TracedPart{1, 3}};
    bunch.blocks = {{.guid = {6}, .kind = BlockKind::bind}, {.guid = {8}, .kind = BlockKind::remove}};
    bunch.blocks[0].calls = {{"fire", true, {sheaf::Value::List{natural(7)}}}};
    const std::string json = to_json(bunch_record(bunch));
    CHECK(json == R"({"type":"bunch","tick":0,"dir":"send","conn":0,"packet":0,"actor":0,"bits":0,"open":false,)"
                  R"("close":"travel","reliable":false,"superseded":true,"part":{"index":1,"count":3},"exports":[],)"
                  R"("blocks":[{"guid":6,"class":"","bound":true,"bits":0,"properties":{},)"
                  R"("rpcs":[{"name":"fire","reliable":true,"args":[7]}]},)"
                  R"({"guid":8,"class":"","deleted":true,"bits":0,"properties":{},"rpcs":[]}]})");

    for (const TracedBunch& original : {bunch, opening_bunch()}) {
        std::string error;
        const std::optional<TracedBunch> copy = read_bunch_record(bunch_record(original), error);
        REQUIRE(copy.has_value());
        CHECK(to_json(bunch_record(*copy)) == to_json(bunch_record(original)));
    }
}

TEST_CASE("a flush puts the whole trace so far in the file, which starts afresh") {
    const Scratch scratch;
    scratch.write("t", "an older trace\n");
    TraceWriter in_memory({});
    TraceWriter in_file({}, scratch.path("t"), sheaf::Log("test"));
    for (TraceWriter* writer : {&in_memory, &in_file}) {
        writer->event(1, "note", {{"text", text("{} %v")}});
        writer->flush();
    }
    CHECK(scratch.read("t") == in_memory.lines().at(0) + "\n" + in_memory.lines().at(1) + "\n");
}

TEST_CASE("a client that never connected still leaves a header") {
    const Scratch scratch;
    {
        const TraceWriter writer({.role = sheaf::NetRole::proxy}, scratch.path("t"), sheaf::Log("test"));
    }
    CHECK(scratch.read("t").starts_with(R"({"type":"header","format":1,"role":"proxy")"));
}

TEST_CASE("a trace file that cannot be opened is an error that names it and the cause") {
    const Scratch scratch;
    scratch.write("file", "");
    CHECK_THROWS_WITH(TraceWriter({}, scratch.path("file/t"), sheaf::Log("test")),
                      "cannot write the trace to '" + scratch.path("file/t") + "': Not a directory");
}

TEST_CASE("a failed write stops the trace with one warning") {
    const Scratch scratch;
    std::vector<std::string> warnings;
    const sheaf::Log log("test", [&](sheaf::LogLevel, std::string_view message) { warnings.emplace_back(message); });
    const bool flushes = GENERATE(true, false);
    {
        TraceWriter writer({}, scratch.path("t"), log);
        {
            const FileSizeLimit limit(1000);
            for (int tick = 0; tick < 100; ++tick) {
                writer.bunch(opening_bunch());
                if (flushes) writer.flush();
            }
        }
        writer.event(100, "after_the_failure", {});
    }
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], ContainsSubstring("the trace stops") && ContainsSubstring("File too large"));
    CHECK_THAT(scratch.read("t"), !ContainsSubstring("after_the_failure"));
}

}  // namespace trace_tests::trace_writing
