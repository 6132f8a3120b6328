#pragma once

#include <sheaf/core/object/module.hpp>

/// Declares `arena_module()`, for a program or a test that links the game in.
SHEAF_DECLARE_MODULE(arena);
