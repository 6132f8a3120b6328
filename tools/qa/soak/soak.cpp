#include "soak.hpp"
#include "heap_trend.hpp"
#include "player_slot.hpp"
#include "server_process.hpp"
#include "system/checked.hpp"

#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/detail/bundled_module.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/readers/dump_reader.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace sheaf::soak {
namespace {

constexpr Seconds tick_interval{1.0 / 30};
constexpr Seconds sample_interval{0.1};
/// The idle heap is the minimum of this many samples, since answering a metrics request allocates too.
constexpr std::size_t idle_samples = 5;
constexpr Seconds longest_wind_down{90};

std::filesystem::path make_folder() {
    std::string path = std::filesystem::temp_directory_path() / "sheaf-soak-XXXXXX";
    qa::checked(mkdtemp(path.data()) != nullptr ? 0 : -1, "make a temporary folder");
    return path;
}

ModuleDefinition load_arena() {
    const Result<ModuleDefinition> arena = load_module_file(detail::bundled_module_file("arena"));
    if (!arena) throw std::runtime_error(arena.error());
    return *arena;
}

std::vector<std::string> server_arguments(const SoakOptions& options, const std::filesystem::path& folder) {
    std::vector<std::string> words{"--link-timeout",
                                   fmt::to_string(options.link_timeout.count()),
                                   "--reconnect-timeout",
                                   fmt::to_string(options.reconnect_timeout.count()),
                                   "--max-clients",
                                   "1000",
                                   "--seed",
                                   fmt::to_string(options.seed),
                                   "--dump-state",
                                   folder / "server.json",
                                   "--module",
                                   detail::bundled_module_file("arena")};
    for (const std::string& module : options.server_modules) words.insert(words.end(), {"--module", module});
    return words;
}

class Soak {
public:
    explicit Soak(const SoakOptions& options) : options_(options) {
        for (std::size_t count = 0; count < options.bots; ++count) slots_.emplace_back(shared_);
    }

    bool run() {
        churn();
        wind_down();
        compare_dumps();
        judge_heap();
        // A tick near the link time-out means that the machine was too busy: all links are then lost at once.
        fmt::print("longest tick of the bots: {:.2f} s\n", longest_tick_.count());
        for (const std::string& problem : shared_.problems) fmt::print("problem: {}\n", problem);
        if (shared_.problems.empty()) std::filesystem::remove_all(folder_);
        fmt::print("{}\n",
                   shared_.problems.empty() ? "passed" : "failed; the server's files are in " + folder_.string());
        return shared_.problems.empty();
    }

private:
    Seconds now() const { return detail::steady_now() - start_; }

    /// False if the server ends first, or the time is up.
    bool play_until(const std::function<bool()>& condition, Seconds at_most) {
        for (const Seconds end = now() + at_most; !condition();) {
            const Seconds tick_start = now();
            if (tick_start >= end || server_.poll_exit()) return condition();
            for (PlayerSlot& slot : slots_) slot.tick(tick_start, tick_interval);
            std::this_thread::sleep_for(tick_start + tick_interval - now());
            longest_tick_ = std::max(longest_tick_, now() - tick_start);
        }
        return true;
    }

    /// A new reading, if one has come. It never waits, since the bots must go on ticking.
    std::optional<Reading> poll_metrics() {
        if (reading_.valid())
            return reading_.wait_for(Seconds(0)) == std::future_status::ready ? reading_.get() : std::nullopt;
        if (now() - asked_at_ < sample_interval) return std::nullopt;
        asked_at_ = now();
        reading_ = std::async(std::launch::async, [this] { return server_.read_metrics(); });
        return std::nullopt;
    }

    /// Otherwise the server would wait for the vanished bots until their reconnect time-outs.
    void kick_the_gone() {
        for (const std::string& name : std::exchange(shared_.gone, {})) server_.type("kick " + name);
    }

    bool play_round(HeapTrend::Round& round) {
        const Seconds length = options_.length / HeapTrend::round_count;
        const Seconds end = now() + length;
        const bool is_last = &round == &heap_.rounds.back();
        const auto has_played = [&] {
            if (const std::optional<Reading> reading = poll_metrics()) round.busy.push_back(reading->heap_kib);
            return now() >= end && (!is_last || std::min({shared_.leaves, shared_.vanishings, shared_.resumes}) > 0);
        };
        return play_until(has_played, length + longest_wind_down);
    }

    bool take_break(HeapTrend::Round& round) {
        shared_.is_break = true;
        std::vector<double> idle;
        const auto has_emptied = [&] {
            const std::optional<Reading> reading = poll_metrics();
            if (!reading || !std::ranges::all_of(slots_, &PlayerSlot::is_vacant)) return false;
            kick_the_gone();
            if (reading->clients == 0) idle.push_back(reading->heap_kib);
            return idle.size() == idle_samples;
        };
        const bool is_empty = play_until(has_emptied, longest_wind_down + options_.reconnect_timeout);
        shared_.is_break = false;
        if (is_empty) round.idle = std::ranges::min(idle);
        return is_empty;
    }

    void churn() {
        const auto play = [&](HeapTrend::Round& round) { return play_round(round) && take_break(round); };
        has_heap_ = std::ranges::all_of(heap_.rounds, play);
        if (!has_heap_) fail("a round did not come to its end, with no client left in the server's metrics");
        fmt::print("{:.0f} s, {} bots, {}% loss: {} joins ({} more timed out), {} leaves, {} vanishings, {} resumes\n",
                   now().count(), options_.bots, options_.loss_percent, shared_.joins, shared_.failed_joins,
                   shared_.leaves, shared_.vanishings, shared_.resumes);
    }

    void wind_down() {
        shared_.is_last_round = true;
        const auto all_play = [&] { return std::ranges::all_of(slots_, &PlayerSlot::is_playing); };
        if (!play_until(all_play, longest_wind_down)) fail("not every player slot was filled at the end");
        kick_the_gone();
        server_.type("quit");
        play_until([] { return false; }, longest_wind_down);
        if (server_.poll_exit() != 0) fail("the server did not exit with 0");
    }

    void compare_dumps() {
        std::ostringstream server_dump;
        server_dump << std::ifstream(folder_ / "server.json").rdbuf();
        std::size_t equal = 0;
        for (const PlayerSlot& slot : slots_) {
            if (slot.client() == nullptr) continue;
            const auto differences = detail::compare_dumps(server_dump.str(), slot.client()->dump_state());
            if (differences.empty()) ++equal;
            if (!differences.empty()) fail(slot.client()->player_name() + ": " + differences.front());
        }
        fmt::print("dumps equal to the server's: {} of {}\n", equal, slots_.size());
    }

    void judge_heap() {
        if (!has_heap_) return;
        std::vector<double> idle;
        std::vector<double> peaks;
        for (const HeapTrend::Round& round : heap_.rounds) {
            idle.push_back(round.idle);
            peaks.push_back(round.busy.empty() ? round.idle : std::ranges::max(round.busy));
        }
        fmt::print("server's heap after each round: {:.0f} KiB; growth {:.1f}%\n", fmt::join(idle, ", "),
                   heap_.idle_growth_percent());
        fmt::print("server's heap at each round's peak: {:.0f} KiB; growth within rounds {:.1f}%\n",
                   fmt::join(peaks, ", "), heap_.busy_growth_percent());
        if (std::max(heap_.idle_growth_percent(), heap_.busy_growth_percent()) > options_.max_growth_percent)
            fail(fmt::format("the server's heap grew by more than {}%", options_.max_growth_percent));
    }

    void fail(std::string problem) { shared_.problems.push_back(std::move(problem)); }

    const SoakOptions& options_;
    std::filesystem::path folder_ = make_folder();
    ServerProcess server_{server_arguments(options_, folder_), folder_ / "server.log"};
    SharedState shared_{options_, load_arena(), server_.port()};
    std::deque<PlayerSlot> slots_;
    std::future<std::optional<Reading>> reading_;
    Seconds asked_at_{0};
    HeapTrend heap_;
    bool has_heap_ = false;
    Seconds longest_tick_{0};
    Seconds start_ = detail::steady_now();
};

}  // namespace

bool run_soak(const SoakOptions& options) {
    return Soak(options).run();
}

}  // namespace sheaf::soak
