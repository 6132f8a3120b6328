#pragma once

#include "feature/feature_library.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// The features that are active, and their running actions. Each error names the feature.
class FeatureSet {
public:
    explicit FeatureSet(Object& outer) : outer_(outer), library_(outer) {}

    Result<void> load(std::string_view name);
    Result<void> activate(std::string_view name);
    Result<void> deactivate(std::string_view name);
    Result<void> unload(std::string_view name);
    /// Makes exactly these active, in this order.
    Result<void> follow(const std::vector<std::string>& names);
    /// Deactivates all but the first `count`, newest first.
    void stop_after(std::size_t count);

    const Feature* find_loaded(std::string_view name) const { return library_.find(name); }
    bool is_active(std::string_view name) const { return index_of(name) < active_.size(); }
    std::vector<std::string> active_names() const;
    /// Without those that are active only as dependencies.
    std::vector<std::string> wanted_names() const;
    std::vector<std::string> loaded_names() const { return library_.names(); }

    struct Suspended {
        std::vector<std::string> loaded;
        std::vector<std::string> wanted;
    };
    /// For a reload: deactivates all and forgets their files, while their modules stay. `resume` reads them again.
    Suspended suspend();
    Result<void> resume(const Suspended& features);

private:
    struct Active {
        const Feature* feature = nullptr;
        std::vector<Ref<FeatureAction>> actions{};
        bool is_wanted = false;  ///< Activated explicitly, and not only as a dependency.
    };

    std::size_t index_of(std::string_view name) const;
    const Feature* find_dependent(std::string_view name) const;
    Result<void> start(const Feature& feature);
    void stop(std::size_t index);
    static void stop_actions(const Active& active);

    Object& outer_;
    FeatureLibrary library_;
    std::vector<Active> active_;
};

}  // namespace sheaf::detail
