#include "soak.hpp"

#include "checked.hpp"
#include "memory_trend.hpp"
#include "seat.hpp"
#include "server_process.hpp"

#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/detail/bundled_arena.hpp>
#include <sheaf/net/detail/platform.hpp>
#include <sheaf/replication/detail/state_dump.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace sheaf::soak {
namespace {

constexpr Seconds tick_interval{1.0 / 30};
constexpr Seconds sample_interval{1};
constexpr Seconds longest_wind_down{90};

std::filesystem::path make_folder() {
    std::string path = std::filesystem::temp_directory_path() / "sheaf-soak-XXXXXX";
    checked(mkdtemp(path.data()) != nullptr ? 0 : -1, "mkdtemp");
    return path;
}

ModuleDefinition load_arena() {
    const Result<ModuleDefinition> arena = load_module_file(detail::bundled_arena_file());
    if (!arena) throw std::runtime_error(arena.error());
    return *arena;
}

class Soak {
public:
    explicit Soak(const SoakOptions& options) : options_(options) {
        for (std::size_t count = 0; count < options.bots; ++count) seats_.emplace_back(table_);
    }

    bool run() {
        churn();
        wind_down();
        compare_dumps();
        judge_memory();
        // One near the link time-out means that the machine was too busy: all links are then lost at once.
        fmt::print("longest tick of the bots: {:.2f} s\n", longest_tick_.count());
        for (const std::string& problem : table_.problems) fmt::print("problem: {}\n", problem);
        if (table_.problems.empty()) std::filesystem::remove_all(folder_);
        fmt::print("{}\n",
                   table_.problems.empty() ? "passed" : "failed; the server's files are in " + folder_.string());
        return table_.problems.empty();
    }

private:
    Seconds now() const { return detail::steady_now() - start_; }

    /// False if the server ends first, or the time is up.
    bool play_until(const std::function<bool()>& condition, Seconds at_most) {
        for (const Seconds end = now() + at_most; !condition();) {
            const Seconds tick_start = now();
            if (tick_start >= end || server_.poll_exit()) return condition();
            for (Seat& seat : seats_) seat.tick(tick_start, tick_interval);
            std::this_thread::sleep_for(tick_start + tick_interval - now());
            longest_tick_ = std::max(longest_tick_, now() - tick_start);
        }
        return true;
    }

    void churn() {
        const auto has_done_all = [&] {
            if (now() >= sample_interval * samples_.size() && !server_.poll_exit())
                samples_.push_back(server_.memory_kib());
            return now() >= options_.length && samples_.size() >= MemoryTrend::least_samples &&
                   std::min({table_.leaves, table_.vanishings, table_.resumes}) > 0;
        };
        if (!play_until(has_done_all, options_.length + longest_wind_down)) fail("the run did not come to its end");
        fmt::print("{:.0f} s, {} bots, {}% loss: {} joins ({} more timed out), {} leaves, {} vanishings, {} resumes\n",
                   now().count(), options_.bots, options_.loss_percent, table_.joins, table_.failed_joins,
                   table_.leaves, table_.vanishings, table_.resumes);
    }

    void wind_down() {
        table_.is_last_round = true;
        const auto all_play = [&] { return std::ranges::all_of(seats_, &Seat::is_playing); };
        if (!play_until(all_play, longest_wind_down)) fail("not every seat was filled at the end");
        // The end would wait until their places are given up.
        for (const Seat& seat : seats_) {
            if (!seat.last_vanished().empty()) server_.type("kick " + seat.last_vanished());
        }
        server_.type("quit");
        play_until([] { return false; }, longest_wind_down);
        if (server_.poll_exit() != 0) fail("the server did not exit with 0");
    }

    void compare_dumps() {
        std::ostringstream server_dump;
        server_dump << std::ifstream(folder_ / "server.json").rdbuf();
        std::size_t equal = 0;
        for (const Seat& seat : seats_) {
            if (seat.client() == nullptr) continue;
            const auto differences = detail::compare_dumps(server_dump.str(), seat.client()->dump_state());
            if (differences.empty()) ++equal;
            if (!differences.empty()) fail(seat.client()->player_name() + ": " + differences.front());
        }
        fmt::print("dumps equal to the server's: {} of {}\n", equal, seats_.size());
    }

    void judge_memory() {
        if (samples_.size() < MemoryTrend::least_samples) return;
        const MemoryTrend trend(samples_);
        fmt::print("server's memory by quarter: {:.0f} KiB; peak {:.0f} KiB; growth {:.1f}%\n",
                   fmt::join(trend.quarters, ", "), std::ranges::max(samples_), trend.growth_percent());
        if (trend.growth_percent() > options_.max_growth_percent) {
            fail(fmt::format("the server's memory grew by more than {}%", options_.max_growth_percent));
        }
    }

    void fail(std::string problem) { table_.problems.push_back(std::move(problem)); }

    const SoakOptions& options_;
    std::filesystem::path folder_ = make_folder();
    ServerProcess server_{{"--link-timeout", fmt::to_string(options_.link_timeout.count()), "--reconnect-timeout",
                           fmt::to_string(options_.reconnect_timeout.count()), "--max-clients", "1000", "--seed",
                           fmt::to_string(options_.seed), "--dump-state", folder_ / "server.json"},
                          folder_ / "server.log"};
    Table table_{options_, load_arena(), server_.port()};
    std::deque<Seat> seats_;
    std::vector<double> samples_;
    Seconds longest_tick_{0};
    Seconds start_ = detail::steady_now();
};

}  // namespace

bool run_soak(const SoakOptions& options) {
    return Soak(options).run();
}

}  // namespace sheaf::soak
