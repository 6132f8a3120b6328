#pragma once

#include "save/save_table.hpp"

#include <vector>

namespace sheaf::detail {

// These take objects out of the table as they leave play, and give what a `Restorer` needs to bring them back.

/// What the save has of the object and its inners. Their entries must have been written.
SavedObject take_saved_state(SaveEntry& entry, SaveTable& table);

/// For a reload: all of the object and its inners. Call `forget_entries` once all that refers to them has been copied.
SavedObject copy_whole_state(Object& object, SaveTable& table);
void forget_entries(const Object& object, SaveTable& table);

}  // namespace sheaf::detail
