#pragma once

#include "simulation/term.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/detail/property.hpp>

namespace sheaf::detail::simulation {

/// The term from which a `TermReader` reads that value again. `name_target` spells a reference.
[[nodiscard]] Term to_term(const ValueType& type, const void* value, FunctionRef<Term(const AnchorPtr&)> name_target);

}  // namespace sheaf::detail::simulation
