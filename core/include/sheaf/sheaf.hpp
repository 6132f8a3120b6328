#pragma once

/// All that gameplay code needs, but for `<sheaf/serialize.hpp>` if it replicates structs of its own.

#include <sheaf/core/content/level_check.hpp>
#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/feature/component_manager.hpp>
#include <sheaf/core/feature/feature_action.hpp>
#include <sheaf/core/feature/feature_manager.hpp>
#include <sheaf/core/gameplay/game_mode.hpp>
#include <sheaf/core/property/replicated.hpp>
#include <sheaf/core/property/replicated_array.hpp>
#include <sheaf/core/property/replicated_map.hpp>
#include <sheaf/core/subsystem/manager.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

// A class body cannot hold a using-directive, and `describe` wants to say `0.5s`.
using namespace std::chrono_literals;  // NOLINT(google-global-names-in-headers)
