#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/subsystem/lifetimes.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A feature is the file `features/NAME.toml` in a content folder:
//
//     format = 1
//     depends_on = ["armour"]    # optional
//     module = "shields"         # optional: libshields.so
//
//     [[action]]
//     class = "AddComponent"     # or "AddSubsystem", with `manager` and `subsystem`; or your own FeatureAction
//     actor = "Pawn"
//     component = "ShieldGlow"
//     server = false             # `server` and `client` are true by default
namespace sheaf {

namespace detail {
class FeatureSet;
struct FeatureAccess;
}  // namespace detail

enum class FeatureState : std::uint8_t {
    registered,  ///< Its file is in a content folder.
    loaded,      ///< Its file is read and checked, and its module and its dependencies are loaded.
    active,
};

/// Switches features on and off. The authority decides, and clients follow it.
/// All functions but `unload` may be called inside a tick. A change made during another change is refused.
class SHEAF_CORE_API FeatureManager final : public GameInstanceSubsystem {
    SHEAF_CLASS(FeatureManager, GameInstanceSubsystem);

public:
    /// After the set of active features has changed.
    Signal<> changed;

    /// Takes a name, never a path. This and the next three do nothing if the feature is already in that state.
    Result<void> load(std::string_view name);
    /// Loads the feature, then activates its dependencies and the feature. A failure rolls that back. Refused on a
    /// client.
    Result<void> activate(std::string_view name);
    /// Also deactivates dependencies that nothing else needs. Refused on a client, or if an active feature depends on
    /// it.
    Result<void> deactivate(std::string_view name);
    /// Unloads an inactive feature, and the module that it loaded. Refused while the module is in use.
    Result<void> unload(std::string_view name);

    /// Empty if there is no such feature.
    std::optional<FeatureState> state(std::string_view name) const;
    /// The names of all features in the content folders, sorted.
    std::vector<std::string> known_features() const;
    /// In order of activation, so dependencies come first.
    std::vector<std::string> active_features() const;
    /// A checksum of the file's values, which formatting does not affect. Empty until the feature is loaded.
    std::optional<std::uint64_t> checksum(std::string_view name) const;

private:
    friend struct detail::FeatureAccess;

    FeatureManager();
    ~FeatureManager() override;

    Result<void> change(detail::FunctionRef<Result<void>()> step);
    void on_init() override;
    void on_uninit() override;

    std::unique_ptr<detail::FeatureSet> features_;
    bool changing_ = false;
};

/// The private part of the feature manager that `Client`, saves and reloads use.
struct SHEAF_CORE_API detail::FeatureAccess {
    /// Makes the active features equal the server's `active_features()`. The names are untrusted. An error names the
    /// feature. If this side lacks one of them, nothing is activated or deactivated.
    static Result<void> follow_server(FeatureManager& manager, const std::vector<std::string>& names);
    static FeatureSet& features(const FeatureManager& manager) { return *manager.features_; }
    /// Runs `step` as one change of the features.
    static Result<void> change(FeatureManager& manager, FunctionRef<Result<void>()> step) {
        return manager.change(step);
    }
};

}  // namespace sheaf
