#pragma once

#include <sheaf/core/base/time.hpp>

#include <cstdint>
#include <string>

namespace sheaf {

/// What one class of Manager, or one class of subsystem in it, has cost while the profile was on. All inside an object
/// counts towards the nearest of the two around it, and else towards its actor.
struct ProfileEntry {
    std::string manager;    ///< Or the actor's class, or `World`, `GameInstance` or `Engine`.
    std::string subsystem;  ///< Empty for the Manager itself.
    /// In its callbacks and in capturing its values, less the time of other entries' callbacks inside those.
    Seconds time{0};
    /// Of its values and calls in the packets to all clients, with resends and without headers.
    std::uint64_t sent_bits = 0;
};

}  // namespace sheaf
