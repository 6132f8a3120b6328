#pragma once

#include "content/settings.hpp"

#include <sheaf/core/feature/feature_action.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace sheaf::detail {

/// The contents of a feature file.
struct Feature {
    struct Action {
        std::string class_name;
        unsigned line = 0;
        Settings settings;
    };

    std::string name;
    std::filesystem::path file;
    std::vector<std::string> dependencies{};
    std::string module_name{};  ///< The module's name in the engine. Empty if it has no module.
    std::vector<Action> actions{};
    std::string canonical{};  ///< The values in canonical form.
    std::vector<std::string> warnings{};

    std::uint64_t checksum() const { return hash_text(canonical); }
};

/// Creates an action and runs its protected callbacks. An exception from the action is returned as an error.
struct ActionAccess {
    /// Null where the action's class cannot exist.
    static Result<FeatureAction*> create(const Feature& feature, const Feature::Action& action, Object& outer);
    static Result<void> check(const FeatureAction& action);
    static Result<void> activate(FeatureAction& action);
    static void deactivate(FeatureAction& action);
    /// Ends its timers and subscriptions now, and frees it at the end of the tick.
    static void discard(FeatureAction& action);
};

}  // namespace sheaf::detail
