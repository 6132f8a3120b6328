#pragma once

#include "simulation/object_names.hpp"
#include "simulation/term.hpp"

#include <sheaf/core/detail/property.hpp>
#include <sheaf/testing/detail/dice.hpp>

#include <optional>

namespace sheaf::detail::simulation {

/// Draws a value of that type for a client to send to `target`. Each part of it is an edge case with a chance of
/// `wild_percent`. The others are plausible: small, or taken from what the client holds, so that they pass validators
/// and reach the code behind them. Nothing if the type's own load function keeps refusing what is drawn.
[[nodiscard]] std::optional<Term> draw_arguments(const ValueType& type, const Object& target, const ObjectNames& names,
                                                 int wild_percent, Dice& dice);

}  // namespace sheaf::detail::simulation
