#include "run/batch.hpp"

#include <catch.hpp>
#include <temp_folder.hpp>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace sim_tests::seeds {

using Lines = std::vector<std::string>;

Lines report_of(const sim::Batch& batch) {
    Lines lines;
    sim::run_batch(batch, [&](const std::string& line) { lines.push_back(line); });
    return lines;
}

TEST_CASE("A seed replays bit for bit, with traces or without") {
    const support::TempFolder folder;
    std::vector<std::uint64_t> digests;
    for (const std::uint64_t seed : {1, 2, 3}) {
        CAPTURE(seed);
        const sim::Outcome first = sim::play_seed(seed);
        const sim::Outcome again = sim::play_seed(seed, folder.path(""));
        CHECK(first.wire_digest == again.wire_digest);
        CHECK(first.tally.counts == again.tally.counts);
        CHECK(std::ranges::count(digests, first.wire_digest) == 0);
        digests.push_back(first.wire_digest);
    }
    for (const char* name : {"server.jsonl", "client0.jsonl", "server.log"})
        CHECK(std::filesystem::file_size(folder.path(name)) > 0);
}

TEST_CASE("The report does not depend on the number of jobs or of threads", "[threads]") {
    const Lines alone = report_of({.first_seed = 4, .last_seed = 7});
    CHECK(alone.back() == "4 seeds, 0 violations");
    CHECK(report_of({.first_seed = 4, .last_seed = 7, .jobs = 3}) == alone);
    CHECK(report_of({.first_seed = 4, .last_seed = 7, .threads = 3}) == alone);
}

TEST_CASE("The first seeds exercise everything that is counted") {
    sim::Tally tally;
    for (std::uint64_t seed = 1; seed <= 200 && std::ranges::count(tally.counts, 0U) > 0; ++seed)
        tally += sim::play_seed(seed).tally;
    for (std::size_t i = 0; i < tally.counts.size(); ++i) {
        INFO(sim::event_names.at(i));
        CHECK(tally.counts.at(i) > 0);
    }
}

#ifdef __linux__
TEST_CASE("A seed that fails or crashes is named and traced, and the rest are played") {
    const support::TempFolder folder;
    const auto play = [](std::uint64_t seed, const std::string& trace_folder, std::size_t /*threads*/) {
        if (!trace_folder.empty()) std::ofstream(trace_folder + "/server.jsonl") << "{}\n";
        if (seed == 3) static_cast<void>(std::raise(SIGKILL));
        return seed == 2 ? sim::Outcome{.violations = {{2, 17, "it is torn"}}} : sim::Outcome{};
    };
    const std::string traces = folder.path("traces");
    const Lines lines = report_of({.last_seed = 5, .trace_folder = traces, .play = play});

    REQUIRE(lines.size() > 6);
    CHECK(Lines(lines.begin(), lines.begin() + 6) ==
          Lines{"seed 2, tick 17, promise 2 (no torn actors): it is torn", "  replay: sheaf-sim --seeds 2",
                "  traces of seed 2: " + traces + "/seed-2", "seed 3: it crashed: Killed",
                "  replay: sheaf-sim --seeds 3", "  traces of seed 3: " + traces + "/seed-3"});
    CHECK(lines.back() == "5 seeds, 2 violations");
    CHECK(std::filesystem::exists(traces + "/seed-3/server.jsonl"));
}
#endif

TEST_CASE("An exception in a seed is a violation that quotes it") {
    const support::TempFolder folder;
    const sim::Outcome outcome = sim::play_seed(1, folder.path("missing"));
    REQUIRE(outcome.violations.size() == 1);
    CHECK_THAT(outcome.violations[0].message, ContainsSubstring("an exception") && ContainsSubstring("missing"));
}

}  // namespace sim_tests::seeds
