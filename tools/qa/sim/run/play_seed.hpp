#pragma once

#include "game/tally.hpp"
#include "oracle/facts.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace sim {

struct Outcome {
    /// The first of each promise, oldest first.
    std::vector<Violation> violations;
    Tally tally;
    /// Covers every bit of every game packet, with its tick, client and direction.
    std::uint64_t wire_digest = 0;
};

/// Plays the match that `seed` draws. An exception becomes a violation.
/// If `trace_folder` is given, each side writes its trace and its log there, which changes nothing in the match.
Outcome play_seed(std::uint64_t seed, const std::string& trace_folder = {}, std::size_t threads = 1);

}  // namespace sim
