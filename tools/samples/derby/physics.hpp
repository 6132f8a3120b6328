#pragma once

#include "motion.hpp"

namespace derby {

/// Moves the cars and the ball with Box2D: on the server once a tick, and on a client for each tick that it predicts.
///
/// A rollback restores `predicted()` properties and nothing else. A Box2D world also remembers contacts, impulses and
/// sleep, which would leak from one replay into the next. So each step builds a new world from the properties.
class Physics : public sheaf::WorldSubsystem {
    SHEAF_CLASS(Physics, sheaf::WorldSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.world_step<&Self::simulate>(); }

    void simulate(const Step& step);

public:
    /// Once for each new tick in which two actors touch, in either order. A wall is the `Pitch`.
    sheaf::Signal<sheaf::Actor&, sheaf::Actor&> touched;
};

}  // namespace derby
