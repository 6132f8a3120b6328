#pragma once

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/subsystem/subsystem.hpp>

namespace sheaf::detail {

// A collection would make again a subsystem that the game has taken out of it, so its owner keeps a tombstone with that
// class and no name. Without a save there are none.

/// Whether the save should remember it if this one leaves its collection.
bool is_removal_saved(const Subsystem& subsystem);
void save_removal(const Object& owner, const Class& type);
bool has_saved_removal(const Object& owner, const Class& type);
void forget_removals(const Object& owner, FunctionRef<bool(const Class&)> matches);

}  // namespace sheaf::detail
