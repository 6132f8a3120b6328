#pragma once

#include <sheaf/core/base/time.hpp>

namespace sheaf {

/// The second argument of the method that `ClassBuilder::input` registers.
struct Step {
    /// The length of the server's tick, on both sides.
    Seconds delta{0};
    /// True the first time that a side runs an input. A client also runs inputs to preview a frame and to replay them
    /// after a correction, so start sounds and effects only if this is true.
    bool is_new = true;
};

}  // namespace sheaf
