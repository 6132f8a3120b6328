#pragma once

#include "run/plan.hpp"

#include <ostream>

namespace sheaf::bench {

/// Writes all that happens in a run, so that a peer can play the same moves and is handed relevance for free.
/// node/transcript.js reads it. All but the names are 32-bit integers in the machine's order:
///
///     actors, clients, whether clients have views, warm-up ticks, measured ticks
///     states
///     view changes
///     for each tick: a count, and for each move the actor, x, y, yaw, and health or -1; then view changes
///     states
///
/// States are each actor's x, y, z, yaw, health, team and the 12 bytes of its name. View changes are a count, and
/// for each the client, the actor, and 1 if it enters or 0 if it leaves.
void write_transcript(const Plan& plan, std::ostream& out);

}  // namespace sheaf::bench
