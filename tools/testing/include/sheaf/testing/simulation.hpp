#pragma once

#include <sheaf/core/base/key_values.hpp>
#include <sheaf/core/base/net_mode.hpp>
#include <sheaf/core/base/time.hpp>
#include <sheaf/core/object/module.hpp>
#include <sheaf/core/world/level.hpp>
#include <sheaf/testing/export.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace sheaf::testing {

/// What `simulate` plays, and for how long. Set members by name, since later versions add more.
struct SimulationOptions {
    // These mean the same as in `MatchOptions`.
    std::vector<ModuleDefinition> modules{};
    std::vector<std::string> content_dirs{};
    std::string level{};
    std::vector<LevelDescription> levels{};
    KeyValues settings{};
    bool strict = false;
    double tick_rate = 30;
    /// A dedicated or a listen server. A listen server's own player is a bot.
    NetMode net_mode = NetMode::dedicated_server;

    /// Every player's login options.
    KeyValues login{};
    /// Active from the start. The server switches the game's other features on and off.
    std::vector<std::string> features{};
    bool switches_features = true;
    /// Where the server may travel. Empty means the first level, and each other that places a game mode.
    std::vector<std::string> destinations{};
    bool travels = true;
    /// Calls, requests and inputs that no client makes, as in `Shop.buy`. The class may be a base.
    std::vector<std::string> skipped_calls{};

    /// Each seed is one match, and always the same one.
    std::uint64_t first_seed = 1;
    std::uint64_t last_seed = 100;
    /// How many ticks' worth of steps the longest matches have.
    std::size_t ticks = 600;
    /// How many seeds to play at once. The result is the same for any number.
    unsigned jobs = 1;
    /// False ends the run at the first failure. True plays all seeds, and reports each different failure once.
    bool keeps_going = false;

    /// Properties and calls, as in `Hero.gold`, that only the actor's owner and its groups may receive.
    std::vector<std::string> secrets{};
    /// A count is a leak once it has risen steadily by more than this, and for two minutes of game time.
    std::size_t growth_limit = 128;
    /// The counts that are meant to grow: a class, `Class.member`, `timers` or `queue`.
    std::vector<std::string> may_grow{};
    /// The CPU time that one tick of all sides may take.
    Seconds hang_limit{5};
    /// The real time after which the shrinking of a failure stops with what it has.
    Seconds shrink_limit{30};
    /// Whether each match runs in a forked process, so that a crash or a hang is reported like any other failure.
    /// Only Linux can do that. Turn it off for a debugger, or if the program has other threads at work.
    bool isolated = true;

    /// Each failure gets a folder in this one, with its test, traces and logs. Empty means that nothing is written.
    std::string trace_folder{};
    /// Receives each line of `SimulationResult::report` as soon as it is known.
    std::function<void(const std::string&)> print{};
};

struct SimulationFailure {
    enum class Kind : std::uint8_t {
        exception,
        invariant,
        crash,
        hang,
        difference,  ///< A client that has caught up holds other state than the server.
        secret,      ///< One of `SimulationOptions::secrets` has reached another client.
        growth,
        error,  ///< A side has failed, as by `Engine::fail` or a strict warning, or a client was dropped for a fault.
    };

    Kind kind = Kind::exception;
    std::uint64_t seed = 0;
    /// One line that names the side and the cause.
    std::string message{};
    /// What leads to it, in the words that `replay` takes.
    std::vector<std::string> steps{};
    /// The source of a C++ program that replays those steps, and fails for as long as the bug is there.
    std::string test{};
    /// Empty unless it was written to `SimulationOptions::trace_folder`.
    std::string folder{};
};

/// Who has ever received one property or call of one class.
struct Receipt {
    /// As in `Hero.gold`.
    std::string member{};
    /// What `describe` says of it, as in `property, owner only`.
    std::string declaration{};
    bool by_owner = false;
    /// The kinds of group that a receiver shared with the actor, sorted. The plain group is `group`.
    std::vector<std::string> by_groups{};
    /// By a client that neither owned the actor nor was in one of its groups.
    bool by_others = false;
    /// For a client's call, request or input: how many the server has run, and how many a validator has refused.
    std::uint64_t run = 0;
    std::uint64_t refused = 0;
};

struct SimulationResult {
    /// How many were played.
    std::uint64_t seeds = 0;
    std::vector<SimulationFailure> failures{};
    /// Sorted by `member`.
    std::vector<Receipt> receipts{};
    /// All of the above as `sheaf-sim` prints it.
    std::string report{};

    [[nodiscard]] bool passed() const { return failures.empty(); }
};

/// Plays the game with its bots and with clients that make any call and input, over bad links and with players coming
/// and going, and shrinks what fails to a few steps. Throws `std::invalid_argument`, naming the cause, for a bad
/// option, module or level, and if the game lets no player in.
[[nodiscard]] SHEAF_TESTING_API SimulationResult simulate(const SimulationOptions& options);

/// Plays those steps in one match, whose seed is `first_seed`, and checks it as `simulate` does. It shrinks nothing.
/// Throws `std::invalid_argument` also for a step that it cannot read, or that does not fit the game's classes.
[[nodiscard]] SHEAF_TESTING_API SimulationResult replay(const SimulationOptions& options,
                                                        const std::vector<std::string>& steps);

}  // namespace sheaf::testing
