#pragma once

#include <sheaf/testing/simulation.hpp>

#include <string>

namespace sheaf::detail::simulation {

/// A C++ program that replays the failure's steps with the same options, and exits with 1 unless they pass.
[[nodiscard]] std::string test_source(const testing::SimulationOptions& options,
                                      const testing::SimulationFailure& failure);

/// A CMake project that builds and runs that program alone. Empty if it must be linked with one of the modules.
[[nodiscard]] std::string test_project(const testing::SimulationOptions& options);

}  // namespace sheaf::detail::simulation
