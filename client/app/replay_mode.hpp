#pragma once

#include <sheaf/client/client_options.hpp>
#include <sheaf/client/replay_player.hpp>
#include <sheaf/host/host_files.hpp>
#include <sheaf/host/program.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/os/os.hpp>

#include <algorithm>
#include <iostream>
#include <thread>

// sheaf-client with --replay.
namespace sheaf::program {

struct ReplayFlags {
    std::optional<std::string> file;
    double speed = 1;
    std::optional<std::uint64_t> seek;
    std::optional<std::uint64_t> stop_at;
};

inline double parse_speed(const std::string& text) {
    if (text == "max") return std::numeric_limits<double>::infinity();
    std::string_view rest = text;
    const double speed = os::take_real(rest).value_or(0);
    if (rest.empty() && speed > 0) return speed;
    reject_value("--speed", text, "is neither a number above 0 nor max");
}

/// Call it after adding the other flags, since it excludes those that need a server.
inline void add_replay_flags(CommandLine& line, ReplayFlags& flags) {
    const auto read_file = [&flags](const std::string& file) { flags.file = file; };
    line.add_option("--replay", "FILE", read_file, "Play a recorded match instead");
    const auto read_speed = [&flags](const std::string& text) { flags.speed = parse_speed(text); };
    line.add_option("--speed", "FACTOR", read_speed, "The replay's pace, such as 0.5, 8 or max (default: 1)");
    line.add_number<std::uint64_t>("--seek", flags.seek, "Start the replay at tick N");
    line.add_number<std::uint64_t>("--stop-at", flags.stop_at, "End the replay at tick N");
    for (const char* flag : {"--speed", "--seek", "--stop-at"}) line.needs(flag, "--replay");
    line.excludes("--replay",
                  {"--connect", "--name", "--player", "--login", "--bot", "--link", "--trace", "--trace-filter"});
}

/// One run of a replay, from its flags to its exit code.
class ReplayRun {
public:
    ReplayRun(const ClientOptions& options, const ReplayFlags& flags)
        : files_({}, options.dump_file),
          player_({.file = flags.file.value_or(""),
                   .modules = options.modules,
                   .content_dirs = options.content_dirs,
                   .seed = options.seed,
                   .settings = options.settings,
                   .strict = options.strict}),
          speed_(flags.speed),
          start_(flags.seek.value_or(0)),
          stop_(flags.stop_at.value_or(std::max(start_, player_.last_tick()))) {
        files_.protect("replay", flags.file.value_or(""));
        if (start_ > stop_) throw std::invalid_argument("--seek cannot be later than --stop-at");
        if (stop_ > player_.last_tick())
            player_.engine().log().warn("the replay ends at tick " + std::to_string(player_.last_tick()));
    }

    int play(bool print_tree) {
        player_.seek(start_);
        keep_pace();
        const Log& log = player_.engine().log();
        // The engine has logged its own reason.
        if (player_.engine().failure()) return exit_failure;
        if (const auto& failure = player_.failure()) {
            log.error(*failure);
            return exit_bad_input;
        }
        if (os::stop_requested()) log.info("stopping on " + std::string(os::stop_signal_name()));
        log.info("played to tick " + std::to_string(player_.current_tick()) + " of " +
                 std::to_string(player_.last_tick()));
        if (print_tree) std::cout << player_.tree() << std::flush;
        const Result<void> written = files_.write_dump([&] { return player_.dump_state(); });
        if (!written) log.error(written.error());
        return written ? exit_success : exit_failure;
    }

private:
    void keep_pace() {
        constexpr Seconds longest_sleep{0.05};  // So that Ctrl-C is seen at any speed.
        const Seconds interval(1 / (player_.tick_rate() * speed_));
        Seconds due = detail::steady_now() + interval;
        while (!player_.is_at_end() && player_.current_tick() < stop_ && !os::stop_requested()) {
            if (const Seconds wait = due - detail::steady_now(); wait > Seconds(0)) {
                std::this_thread::sleep_for(std::min(wait, longest_sleep));
            } else {
                player_.step();
                due += interval;
            }
        }
    }

    detail::HostFiles files_;
    ReplayPlayer player_;
    double speed_;
    std::uint64_t start_;
    std::uint64_t stop_;
};

}  // namespace sheaf::program
