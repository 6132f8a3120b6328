#pragma once

#include "simulation/outcome.hpp"
#include "simulation/scripted_match.hpp"

#include <functional>

// Plays matches in workers, and turns what they send back, or how they die, into outcomes.
namespace sheaf::detail::simulation {

/// Draws and plays each of the options' seeds. `take` gets them in order, and returns whether to go on.
void play_seeds(const testing::SimulationOptions& options, const std::function<bool(std::uint64_t, Outcome)>& take);

[[nodiscard]] Outcome play_script(const testing::SimulationOptions& options, const Staging& staging,
                                  const Script& script, Seconds hang_limit);

}  // namespace sheaf::detail::simulation
