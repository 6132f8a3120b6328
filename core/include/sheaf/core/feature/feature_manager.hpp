#pragma once

#include <sheaf/core/base/result.hpp>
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
/// All but `unload` may be called inside a tick. A change from within another change is refused.
class FeatureManager final : public GameInstanceSubsystem {
    SHEAF_CLASS(FeatureManager, GameInstanceSubsystem);

public:
    /// After the set of active features has changed.
    Signal<> changed;

    /// Takes only a name, never a path. These four do nothing if the feature is that far already.
    Result<void> load(std::string_view name);
    /// Loads it, then activates its dependencies and it. On failure all of that is deactivated. Refused on a client.
    Result<void> activate(std::string_view name);
    /// Dependencies that were active only for its sake go too. Refused on a client, and while another depends on it.
    Result<void> deactivate(std::string_view name);
    /// Forgets an inactive feature's file, and unloads the module that it loaded. Refused while that is in use.
    Result<void> unload(std::string_view name);

    /// Nothing if there is no such feature.
    std::optional<FeatureState> state(std::string_view name) const;
    /// All that the content folders hold, sorted.
    std::vector<std::string> known_features() const;
    /// In order of activation, so dependencies come first.
    std::vector<std::string> active_features() const;
    /// Covers the file's content, not its spelling. Nothing until the feature is loaded.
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

/// What `Client` needs of the feature manager beyond its public face.
struct detail::FeatureAccess {
    /// Makes the active features equal the server's `active_features()`. The names may be anything that a peer sent.
    /// An error names the feature; if this side lacks one, nothing is activated or deactivated.
    static Result<void> follow_server(FeatureManager& manager, const std::vector<std::string>& names);
};

}  // namespace sheaf
