#include "farm.hpp"
#include "replay/frame_file.hpp"

#include <random>

namespace replay_tests::damaged_file {

using sheaf::detail::replay::Frame;
using sheaf::detail::replay::FrameKind;
using sheaf::detail::replay::FrameReader;

std::vector<Frame> frames_of(const std::string& file) {
    FrameReader reader(file);
    std::vector<Frame> frames;
    while (auto frame = reader.read(frames.empty() ? FrameReader::first_offset : frames.back().end))
        frames.push_back(std::move(*frame));
    return frames;
}

/// `bytes` are sound below `offset`, so exactly the ticks that end by then must play.
void check_plays_up_to(const farm::Season& season, const std::string& bytes, std::size_t offset) {
    CAPTURE(offset);
    std::optional<std::uint64_t> last_whole;
    for (const Frame& frame : frames_of(season.file())) {
        if (frame.kind == FrameKind::tick && frame.end <= offset) last_whole = frame.tick;
    }
    const sheaf::ReplayOptions options = farm::replay_of(season.folder.write("damaged", bytes));
    if (!last_whole) {
        CHECK_THROWS_AS(Viewing(options), std::invalid_argument);
        return;
    }
    Viewing viewing(options);
    viewing.play_to();
    CHECK(viewing.player.current_tick() == *last_whole);
    CHECK(viewing.differences(season) == Lines{});
    REQUIRE(viewing.warnings.size() == 1);
    CHECK_THAT(viewing.warnings[0], ContainsSubstring("plays up to tick " + std::to_string(*last_whole)));
}

TEST_CASE("a replay that is cut anywhere plays up to its last whole tick, with a warning") {
    const farm::Season season;
    const std::string bytes = season.folder.read("match.replay");
    for (std::size_t size = 0; size < bytes.size(); size += size < 40 ? 1 : 97)
        check_plays_up_to(season, bytes.substr(0, size), size);
    for (const Frame& frame : frames_of(season.file())) {
        check_plays_up_to(season, bytes.substr(0, frame.end - 1), frame.end - 1);
        if (frame.kind != FrameKind::end) check_plays_up_to(season, bytes.substr(0, frame.end), frame.end);
    }
}

TEST_CASE("each tick is in the file as soon as it is played") {
    Recording recording({.modules = {farm::farm_module()}});
    recording.match->step(7);
    CHECK(Viewing(recording.replay()).player.last_tick() == 7);
}

TEST_CASE("the console cannot start a trace over the replay") {
    Recording recording({.modules = {farm::farm_module()}});
    recording.match->step(7);
    CHECK_THAT(recording.match->server().execute("trace to " + recording.file()).text,
               ContainsSubstring("cannot also be the trace"));
    CHECK(Viewing(recording.replay()).player.last_tick() == 7);
}

TEST_CASE("a damaged byte ends a replay at the tick before it") {
    const farm::Season season;
    const std::string bytes = season.folder.read("match.replay");
    std::mt19937_64 random(bytes.size());
    for (int round = 0; round < 100; ++round) {
        std::string damaged = bytes;
        const std::size_t offset = random() % bytes.size();
        damaged[offset] = static_cast<char>(static_cast<std::uint64_t>(damaged[offset]) + 1 + random() % 255);
        check_plays_up_to(season, damaged, offset);
    }
}

std::vector<Frame> garbled(std::vector<Frame> frames, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    for (std::uint64_t left = 1 + random() % 4; left > 0;) {
        // The large frames have the most kinds of record.
        std::string& payload = frames[1 + random() % (frames.size() - 2)].payload;
        if (payload.size() <= random() % 300) continue;
        const std::size_t offset = random() % payload.size();
        if (random() % 8 == 0)
            payload += frames[random() % frames.size()].payload;
        else
            payload[offset] = static_cast<char>(random() % (random() % 2 == 0 ? 24 : 256));
        --left;
    }
    return frames;
}

TEST_CASE("nonsense under a sound checksum is skipped or is a named failure") {
    const farm::Season season;
    const std::vector<Frame> frames = frames_of(season.file());
    const std::string file = season.folder.path("garbled");
    std::size_t failures = 0;
    std::size_t survivals = 0;
    for (std::uint64_t seed = 1; seed <= 300; ++seed) {
        CAPTURE(seed);
        sheaf::detail::replay::FrameWriter writer(file);
        std::string problems;
        for (const Frame& frame : garbled(frames, seed))
            problems += writer.write(frame.kind, frame.tick, frame.payload).error();
        REQUIRE(problems.empty());
        std::optional<std::string> failure;
        try {
            Viewing viewing(farm::replay_of(file));
            viewing.play_to();
            for (const int tick : {55, 45, 35, 25, 15}) viewing.player.seek(tick);
            CHECK_THAT(viewing.player.dump_state(), ContainsSubstring("\"objects\""));
            failure = viewing.player.failure();
        } catch (const std::invalid_argument& error) {
            failure = error.what();
        }
        if (failure) CHECK_THAT(*failure, ContainsSubstring("cannot be played at tick"));
        ++(failure ? failures : survivals);
    }
    CHECK(failures > 0);
    CHECK(survivals > 0);
}

TEST_CASE("a file that is no replay, or of a newer format, is refused by name") {
    const farm::Season season;
    std::string bytes = season.folder.read("match.replay");
    bytes[8] = 3;
    CHECK_THROWS_WITH(Viewing(farm::replay_of(season.folder.write("newer", bytes))),
                      ContainsSubstring("is a replay of format 3"));
    CHECK_THROWS_WITH(Viewing(farm::replay_of(season.folder.write("text", "not a replay at all"))),
                      ContainsSubstring("is not a Sheaf replay"));
    CHECK_THROWS_WITH(Viewing(farm::replay_of(season.folder.path("absent"))), ContainsSubstring("No such file"));
    CHECK_THROWS_WITH(Viewing(farm::replay_of(season.folder.root())), ContainsSubstring("Is a directory"));
}

TEST_CASE("a full disk stops the recording with one warning, and not the match", "[linux]") {
    sheaf::testing::Match match(
        {.modules = {farm::farm_module()}, .configure_server = [](auto& server) { server.record_file = "/dev/full"; }});
    match.join("ada");
    match.world().spawn<farm::Hen>().call<&farm::Hen::flap>(1);
    match.settle();
    CHECK(match.differences() == Lines{});
    const auto is_warning = [](const std::string& line) { return line.starts_with("warning"); };
    CHECK(std::ranges::count_if(match.log(), is_warning) == 1);
    CHECK(match.has_logged("the recording of /dev/full stops at tick 1: No space left on device"));
}

}  // namespace replay_tests::damaged_file
