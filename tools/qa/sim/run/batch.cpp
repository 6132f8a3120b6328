#include "run/batch.hpp"

#include "game/dice.hpp"
#include "run/workers.hpp"

#include <sheaf/core/base/log.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>
#include <string_view>
#include <utility>

namespace sim {
namespace {

using Print = std::function<void(const std::string&)>;

/// One fault can fail thousands of seeds, and a trace takes megabytes.
constexpr std::size_t most_traced_failures = 3;

constexpr std::array<std::string_view, 9> promise_names{"",
                                                        "convergence",
                                                        "no torn actors",
                                                        "outers first",
                                                        "notifications see everything",
                                                        "calls follow state",
                                                        "references resolve",
                                                        "hidden stays hidden",
                                                        "size is not your problem"};

std::string describe_violation(std::uint64_t seed, const Violation& violation) {
    std::string line = "seed " + std::to_string(seed);
    if (violation.tick != 0) line += ", tick " + std::to_string(violation.tick);
    if (violation.promise != 0) {
        line += ", promise " + std::to_string(violation.promise) + " (" +
                std::string(promise_names.at(static_cast<std::size_t>(violation.promise))) + ")";
    }
    return line + ": " + sheaf::printable(violation.message);
}

void write_traces(const Batch& batch, std::uint64_t seed, const Outcome& first, const Print& print) {
    const std::string folder = batch.trace_folder + "/seed-" + std::to_string(seed);
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) return print("  no traces: cannot create " + sheaf::printable(folder) + ": " + error.message());
    play_in_workers(
        seed, seed, 1, [&](std::uint64_t) { return batch.play(seed, folder, batch.threads); },
        [&](std::uint64_t, const Outcome& again) {
            print("  traces of seed " + std::to_string(seed) + ": " + sheaf::printable(folder) +
                  (again.wire_digest == first.wire_digest ? "" : " (that run differed from the first)"));
        });
}

void print_tally(const Tally& tally, const Print& print) {
    constexpr std::size_t columns = 3;
    constexpr std::size_t width = 36;
    std::string line;
    for (std::size_t i = 0; i < event_names.size(); ++i) {
        std::string name(event_names[i]);
        std::ranges::replace(name, '_', ' ');
        const std::string count = std::to_string(tally.counts[i]);
        line.resize(std::max(line.size() + 1, (i % columns) * width + 12 - std::min<std::size_t>(count.size(), 12)),
                    ' ');
        line += count + " " + name;
        if (i % columns == columns - 1 || i + 1 == event_names.size()) print(std::exchange(line, {}));
    }
}

}  // namespace

std::uint64_t run_batch(const Batch& batch, const Print& print) {
    Tally tally;
    std::uint64_t seeds = 0;
    std::uint64_t violations = 0;
    std::uint64_t digest = 0;
    std::size_t failures = 0;
    const auto take = [&](std::uint64_t seed, const Outcome& outcome) {
        ++seeds;
        tally += outcome.tally;
        digest += scramble(outcome.wire_digest + seed);
        violations += outcome.violations.size();
        for (const Violation& violation : outcome.violations) print(describe_violation(seed, violation));
        const bool has_failed = !outcome.violations.empty();
        if (has_failed)
            print("  replay: " + batch.program + " --seeds " + std::to_string(seed) +
                  (batch.threads > 1 ? " --threads " + std::to_string(batch.threads) : ""));
        if (batch.traces_all || (has_failed && ++failures <= most_traced_failures))
            write_traces(batch, seed, outcome, print);
    };
    play_in_workers(
        batch.first_seed, batch.last_seed, batch.jobs,
        [&](std::uint64_t seed) { return batch.play(seed, {}, batch.threads); }, take);

    print_tally(tally, print);
    std::ostringstream hex;
    hex << std::hex << digest;
    print("wire digest " + hex.str());
    print(std::to_string(seeds) + " seeds, " + std::to_string(violations) + " violations");
    return violations;
}

}  // namespace sim
