#pragma once

#include "run/plan.hpp"
#include "run/progress.hpp"

#include <array>
#include <string_view>

namespace sheaf::bench {

struct TracingRow {
    std::string_view name;
    std::string_view title;
    bool keeps_buffer = false;
    bool times_managers = false;
    bool writes_file = false;
};

/// The others are compared with the first.
inline constexpr std::array<TracingRow, 4> tracing_rows{{
    {"off", "No tracing"},
    {"buffer", "The live buffer", true},
    {"inspect", "The buffer, and the inspector's times by Manager", true, true},
    {"file", "The buffer and a trace's file", true, false, true},
}};

inline constexpr std::array<std::string_view, 2> tracing_scenes{"arena", "broadcast"};

/// Plays one of `tracing_scenes`. `plan.scene` is `broadcast`, and the arena has a bot for every two of its clients.
/// Throws `std::runtime_error` if it cannot be played to its end, or a client of `broadcast` ends wrong.
Usage run_traced(Plan plan, std::string_view scene, const TracingRow& row, Progress progress);

}  // namespace sheaf::bench
