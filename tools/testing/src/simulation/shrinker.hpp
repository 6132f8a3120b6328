#pragma once

#include "simulation/script.hpp"

#include <sheaf/core/base/time.hpp>

#include <functional>

namespace sheaf::detail::simulation {

struct Shrunk {
    Script script;
    bool ran_out_of_time = false;
};

/// Removes steps, shortens waits, and simplifies links and arguments, for as long as `still_fails` holds and the real
/// time lasts. `script` itself must fail.
[[nodiscard]] Shrunk shrink(const Script& script, const std::function<bool(const Script&)>& still_fails,
                            Seconds time_limit);

}  // namespace sheaf::detail::simulation
