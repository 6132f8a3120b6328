#pragma once

#include "run/plan.hpp"
#include "run/progress.hpp"

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::bench {

struct SaveRow {
    std::string_view name;
    std::string_view title;
    bool has_save = false;
    bool has_saved_field = false;
};

inline constexpr std::array<SaveRow, 3> save_rows{{
    {"none", "No save"},
    {"properties", "Saved properties", true},
    {"field", "A saved field too", true, true},
}};

/// One round: a tick with all of the moves, and then a tick that does nothing but autosave. Times are on the clock.
struct SaveRound {
    double moves_ms = 0;
    double save_tick_ms = 0;
    double store_ms = 0;  ///< On the store's thread.
    std::size_t records = 0;
};

struct SaveUsage {
    /// Its save is the first, and holds the whole world.
    SaveRound first;
    std::vector<SaveRound> rounds;
    double load_ms = 0;
    double file_mib = 0;
    /// How the loaded world differs from the saved one. Empty if it does not.
    std::string fault;
};

/// Plays `plan.ticks` rounds on a server without clients, with a SQLite file, and then starts another from that file.
SaveUsage run_saves(const Plan& plan, const SaveRow& row, Progress progress);

}  // namespace sheaf::bench
