#pragma once

#include "simulation/script.hpp"

#include <sheaf/testing/simulation.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail::simulation {

using FailureKind = testing::SimulationFailure::Kind;

struct Finding {
    FailureKind kind = FailureKind::error;
    /// The same for two findings that are most likely one bug. It has no GUID, player or value in it.
    std::string signature{};
    std::string message{};
};

/// What is counted, to show that a pass is not vacuous.
enum class Activity : std::uint8_t { ticks, joins, leaves, reconnects, travels, calls, inputs, comparisons, count };

inline constexpr std::array<std::string_view, static_cast<std::size_t>(Activity::count)> activity_names{
    "ticks", "joins", "logouts", "reconnects", "travels", "calls", "inputs", "clients compared"};

/// What one match has shown.
struct Outcome {
    /// One at most, unless several things grow.
    std::vector<Finding> findings{};
    /// Why the game could not be played at all. It is the caller's mistake, and no bug of the game.
    std::string bad_input{};
    /// The last reason for which a login was refused.
    std::string refusal{};
    /// One for each step that could not be taken.
    std::vector<std::string> notes{};
    /// The game kept sending while it was paused, so its clients could not be compared with the server.
    bool was_restless = false;
    std::array<std::uint64_t, activity_names.size()> activity{};
    std::map<std::string, testing::Receipt> receipts{};

    // These two are known even after a crash.
    Script steps{};  ///< Those that were drawn.
    std::string output{};

    std::uint64_t& operator[](Activity what) { return activity.at(static_cast<std::size_t>(what)); }
};

}  // namespace sheaf::detail::simulation
