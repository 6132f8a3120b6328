#pragma once

/// Everything that gameplay code needs. To replicate structs of your own, also include `<sheaf/serialize.hpp>`.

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

// Lets `describe` write `0.5s`. A class body cannot hold a using-directive, so it has to be global.
using namespace std::chrono_literals;  // NOLINT(google-global-names-in-headers)
