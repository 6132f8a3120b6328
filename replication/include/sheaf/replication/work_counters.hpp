#pragma once

#include <cstdint>

namespace sheaf {

/// What one side has done since it started. Unlike times, these are exact, so tests can assert on them.
struct WorkCounters {
    std::uint64_t actors_visited = 0;    ///< End-of-tick looks at an actor that was written, spawned or destroyed.
    std::uint64_t encodes = 0;           ///< Times that an actor's content blocks were encoded.
    std::uint64_t channels_visited = 0;  ///< Looks at a channel that had something to send, or at a run of them.
    std::uint64_t relevance_checks = 0;  ///< Decisions whether one connection sees one actor.
    std::uint64_t bunches_sent = 0;
    std::uint64_t packets_sent = 0;
    std::uint64_t bytes_sent = 0;
    std::uint64_t references_visited =
        0;  ///< Looks at a reference in a value, as it is written or as its target comes or goes.
};

}  // namespace sheaf
