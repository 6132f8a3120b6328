// sheaf-sim: plays random games over random networks, and checks the promises on every tick.

#include "run/batch.hpp"

#include <sheaf/host/program.hpp>

#include <charconv>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace {

namespace program = sheaf::program;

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
        program::reject_value("--seeds", text, "is not a seed, or a rising range such as 1..1000");
    }
    batch.first_seed = *first;
    batch.last_seed = *last;
}

template <class Number>
void add_count(program::CommandLine& line, const std::string& flag, Number& count, unsigned max, const char* help) {
    const auto read = [&count, flag, max](const std::string& text) {
        count = static_cast<Number>(program::parse_whole_number(flag, text, 1, max));
    };
    line.add_option(flag, "N", read, help);
}

}  // namespace

int main(int argc, char** argv) {
    sim::Batch batch{.program = argc > 0 ? argv[0] : "sheaf-sim"};
    std::string seeds = "1..1000";
    program::CommandLine line("sheaf-sim",
                              "Plays random games over random networks, and checks Sheaf's promises on every tick.");
    line.add_version_flag();
    line.add_text("--seeds", "A..B", seeds, "One seed, or a range with both its ends. Default: 1..1000");
    add_count(line, "--jobs", batch.jobs, 256, "How many seeds to play at once. Default: 1");
    add_count(line, "--threads", batch.threads, 64, "How many threads each server packs on. Default: 1");
    line.add_text("--traces", "DIR", batch.trace_folder, "Where the first failures' traces go. Default: sim-traces");
    line.add_flag("--trace-all", batch.traces_all, "Write every seed's traces, whether or not it fails");

    return line.run(argc, argv, [&] {
        read_seeds(seeds, batch);
        const auto print = [](const std::string& text) { std::cout << text << '\n' << std::flush; };
        const auto violations = sim::run_batch(batch, print);
        if (!std::cout) throw std::runtime_error("cannot write to standard output");
        return violations == 0 ? program::exit_success : program::exit_failure;
    });
}
