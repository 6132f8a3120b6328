// sheaf-fuzz: libFuzzer around one target. tools/qa/fuzz/run gives it its flags. libFuzzer leaves alone those that
// start with two dashes:
//
//     --list               prints each target's name and syntax
//     --target=NAME        the target to run
//     --write-seeds=DIR    writes that target's seeds there, and exits
//     --cpu-seconds=N      stops after so much CPU time, however busy the machine is

#include "mutator.hpp"
#include "target.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <iostream>
#include <limits>
#include <optional>

namespace {

using sheaf::fuzz::Target;

/// An input that takes longer is a finding. libFuzzer's own `-timeout` counts the time spent waiting for a core too.
constexpr double max_input_cpu_seconds = 5;

struct Settings {
    const Target* target = nullptr;
    double cpu_seconds = std::numeric_limits<double>::infinity();
};

Settings& settings() {
    static Settings only;
    return only;
}

double cpu_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

[[noreturn]] void quit(int status, std::string_view complaint = {}) {
    if (!complaint.empty()) std::cerr << "sheaf-fuzz: " << complaint << '\n';
    std::exit(status);  // NOLINT(concurrency-mt-unsafe): there is one thread
}

void write_seeds(const sheaf::fuzz::Inputs& seeds, const std::string& folder) {
    for (std::size_t i = 0; i < seeds.size(); ++i) {
        std::ofstream file(folder + "/seed-" + std::to_string(i), std::ios::binary);
        if (!(file << seeds[i] << std::flush)) quit(1, "cannot write to " + folder);
    }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer chooses these
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    const auto flag = [&](std::string_view start) -> std::optional<std::string> {
        for (const std::string_view argument : std::span(*argv, static_cast<std::size_t>(*argc))) {
            if (argument.starts_with(start)) return std::string(argument.substr(start.size()));
        }
        return std::nullopt;
    };
    if (flag("--list")) {
        constexpr std::array syntaxes{"bits", "json", "toml"};
        for (const Target& each : sheaf::fuzz::all_targets()) {
            std::cout << each.name << ' ' << syntaxes.at(static_cast<std::size_t>(each.syntax)) << '\n';
        }
        quit(0);
    }
    settings().target = sheaf::fuzz::find_target(flag("--target=").value_or(""));
    if (settings().target == nullptr) quit(2, "give --target=NAME; --list shows the names");
    if (const auto seconds = flag("--cpu-seconds=")) settings().cpu_seconds = std::strtod(seconds->c_str(), nullptr);

    // Also without --write-seeds: this records the sessions, which must not count as the first input's coverage.
    const sheaf::fuzz::Inputs seeds = settings().target->seeds();
    if (const auto folder = flag("--write-seeds=")) {
        write_seeds(seeds, *folder);
        quit(0);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const double start = cpu_seconds();
    settings().target->run({reinterpret_cast<const char*>(data), size});
    const double end = cpu_seconds();
    sheaf::fuzz::require(end - start < max_input_cpu_seconds, "the input took too long");
    if (end > settings().cpu_seconds) {
        settings().cpu_seconds = std::numeric_limits<double>::infinity();
        std::raise(SIGUSR1);  // libFuzzer then prints its figures, and exits.
    }
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
    using sheaf::fuzz::Syntax;
    const Syntax syntax = settings().target->syntax;
    // Most changes to the bytes of a text get no further than its parser.
    if (seed % (syntax == Syntax::bits ? 2 : 3) == 0) return LLVMFuzzerMutate(data, size, max_size);
    const std::string changed = sheaf::fuzz::mutate({reinterpret_cast<const char*>(data), size}, syntax, seed);
    const std::size_t kept = std::min(changed.size(), max_size);
    std::copy_n(changed.begin(), kept, data);
    return kept;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
