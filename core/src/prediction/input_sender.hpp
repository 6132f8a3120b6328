#pragma once

#include "prediction/input_state.hpp"

namespace sheaf::detail {

/// Adds an input to those that the server has yet to take.
void add_unacked(InputState& state, StampedInput input);
/// Sends all of those again. One that equals the one before costs about a byte.
void send_unacked(const InputState& state);

}  // namespace sheaf::detail
