#pragma once

#include "replay/frame_file.hpp"

#include <sheaf/core/base/log.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace sheaf::detail::replay {

/// What one pass over a replay finds: how much of it is sound, and where playing can start.
struct ReplayIndex {
    struct Start {
        std::uint64_t tick = 0;
        std::uint64_t offset = 0;
    };

    double tick_rate = 0;
    /// The first tick, then the checkpoints.
    std::vector<Start> starts;
    std::uint64_t last_tick = 0;
    std::uint64_t end = 0;  ///< The offset after the last sound frame that has records.

    /// The last start that is not after `tick`, or else the first.
    const Start& start_for(std::uint64_t tick) const;
};

/// Warns if the file is cut short or damaged. Throws `std::invalid_argument` if not one tick is whole.
ReplayIndex index_replay(FrameReader& file, const std::string& path, const Log& log);

}  // namespace sheaf::detail::replay
