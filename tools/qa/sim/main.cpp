// sheaf-sim: plays random games over random networks, and checks the promises on every tick.

#include "run/batch.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/base/version.hpp>

#include <CLI/CLI.hpp>

#include <charconv>
#include <iostream>
#include <optional>
#include <string_view>

namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_usage = 2;

int complain(int exit_code, std::string_view cause) {
    std::cerr << "sheaf-sim: " << sheaf::printable(cause) << '\n';
    return exit_code;
}

std::optional<std::uint64_t> parse_seed(std::string_view text) {
    std::uint64_t seed = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
    const bool is_good = error == std::errc() && end == text.data() + text.size() && seed < (std::uint64_t{1} << 63U);
    return is_good ? std::optional(seed) : std::nullopt;
}

void read_seeds(std::string_view text, sim::Batch& batch) {
    const std::size_t dots = text.find("..");
    const auto first = parse_seed(text.substr(0, dots));
    const auto last = dots == std::string_view::npos ? first : parse_seed(text.substr(dots + 2));
    if (!first || !last || *last < *first) {
        throw CLI::ValidationError("--seeds",
                                   "'" + std::string(text) + "' is not a seed, or a rising range such as 1..1000");
    }
    batch.first_seed = *first;
    batch.last_seed = *last;
}

}  // namespace

int main(int argc, char** argv) {
    sim::Batch batch{.program = argc > 0 ? argv[0] : "sheaf-sim"};
    std::string seeds = "1..1000";
    CLI::App app("Plays random games over random networks, and checks Sheaf's promises on every tick.", "sheaf-sim");
    app.set_version_flag("--version", "sheaf-sim " + std::string(sheaf::version()));
    app.add_option("--seeds", seeds, "One seed, or a range with both its ends. Default: 1..1000")->type_name("A..B");
    app.add_option("--jobs", batch.jobs, "How many seeds to play at once. Default: 1")
        ->type_name("N")
        ->check(CLI::Range(1, 256).description(""));
    app.add_option("--threads", batch.threads, "How many threads each server packs on. Default: 1")
        ->type_name("N")
        ->check(CLI::Range(1, 64).description(""));
    app.add_option("--traces", batch.trace_folder, "Where the first failures' traces go. Default: sim-traces")
        ->type_name("DIR");
    app.add_flag("--trace-all", batch.traces_all, "Write every seed's traces, whether or not it fails");

    try {
        app.parse(argc, argv);
        read_seeds(seeds, batch);
        const auto violations =
            sim::run_batch(batch, [](const std::string& line) { std::cout << line << '\n'
                                                                          << std::flush; });
        if (!std::cout) return complain(exit_failure, "cannot write to standard output");
        return violations == 0 ? 0 : exit_failure;
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        return complain(exit_bad_usage, std::string(error.what()) + "; see --help");
    } catch (const std::exception& error) {
        return complain(exit_failure, error.what());
    }
}
