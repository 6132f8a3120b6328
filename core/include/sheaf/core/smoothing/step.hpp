#pragma once

#include <sheaf/core/base/time.hpp>

namespace sheaf {

/// What the method that `ClassBuilder::input` lists is told about the step that it takes.
struct Step {
    /// The length of the server's tick, on both sides.
    Seconds delta{0};
    /// True once for each input on each side. A client also runs an input ahead to draw, and again after a
    /// correction, so start sounds and effects only if this is set.
    bool is_new = true;
};

}  // namespace sheaf
