#pragma once

#include <sheaf/core/world/level.hpp>
#include <sheaf/core/world/world.hpp>

#include <vector>

namespace sheaf::detail {

/// Carries the actors whose classes say `survives_travel` from one world into the next. In between they are in a level
/// of their own, so that they have a world for as long as the old one's actors can call them.
class Survivors {
public:
    void leave(World& world);
    /// The new world's actors exist, and have not begun play. One that it has placed before and that still lives is not
    /// placed twice.
    void arrive(World& world);
    /// They have.
    void announce();

private:
    Ref<Level> limbo_;
    std::vector<Ref<Actor>> actors_;
};

/// Call it just before a placed actor becomes a spawned one.
void remember_placement(const Actor& actor);

}  // namespace sheaf::detail
