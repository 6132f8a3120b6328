#pragma once

#include "run/plan.hpp"

#include <ostream>

namespace sheaf::bench {

/// Writes all that happens in a run, so that a peer can play the same and is handed relevance for free.
/// node/transcript.js reads it. All but the names are 32-bit integers in the machine's order:
///
///     actors, clients, whether clients have views, whether actors have Managers, warm-up ticks, measured ticks
///     states
///     a list of each client's avatar, if there are views
///     view changes
///     for each tick, these lists:
///         moves: the actor, x, y, yaw, and health or -1
///         slot changes: the actor, the slot of its `Loadout`, and the value
///         expired projectiles: the id
///         new projectiles: the id, x, y, z, and the velocity along x and y
///         view changes
///         multicasts: the actor, whether it is reliable, the argument, and how many clients get it
///         those clients, for each multicast in turn
///     states
///
/// A list is a count and that many entries. States are each actor's x, y, z, yaw, health, team and the 12 bytes of its
/// name, and then with Managers each actor's `Loadout`. View changes are a list of the client, the id, and 1 if it
/// enters or 0 if it leaves. An actor's id is its index, and a projectile's is the number of actors plus its serial.
/// A projectile that expires leaves every view without a view change.
void write_transcript(const Plan& plan, std::ostream& out);

}  // namespace sheaf::bench
