#pragma once

#include <sheaf/host/export.hpp>

#include <string>

namespace sheaf {

class Engine;

namespace detail {

/// The game's objects as an indented list with their GUIDs: the engine's and the game's own subsystems, then the
/// level's actors with their components, collections and subobjects. Each line ends with a newline.
SHEAF_HOST_API std::string manager_tree(const Engine& engine);

}  // namespace detail
}  // namespace sheaf
