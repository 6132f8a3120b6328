#pragma once

#include "simulation/term.hpp"

#include <sheaf/core/base/result.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail::simulation {

/// One thing that happens in a simulated match. Its sentence is both what people read and what is replayed.
struct ScriptStep {
    enum class Kind : std::uint8_t {
        wait,
        join,
        leave,
        cut,
        restore,
        lose_to_client,
        lose_to_server,
        call,  ///< Or a request.
        input,
        travel,
        activate,
        deactivate,
        compare,
        repeat,  ///< The steps before it, for as long as something grows.
    };

    Kind kind = Kind::wait;
    std::string player{};
    std::size_t count = 1;  ///< Of ticks or packets.
    bool is_bot = false;
    std::string link{};    ///< As `parse_link_spec` reads it. Empty for a perfect one.
    std::string name{};    ///< Of the call, the input, the level or the feature.
    std::string target{};  ///< The label of the object that is called.
    Term arguments{};

    bool operator==(const ScriptStep&) const = default;
};

inline constexpr std::array player_names{"ada", "bob", "cy", "dee", "eve", "finn"};

using Script = std::vector<ScriptStep>;

[[nodiscard]] std::string spell(const ScriptStep& step);
[[nodiscard]] std::vector<std::string> spell(const Script& script);
[[nodiscard]] Result<ScriptStep> parse_step(std::string_view sentence);

/// The same match, with each run of waits as one step.
[[nodiscard]] Script with_waits_joined(const Script& script);

}  // namespace sheaf::detail::simulation
