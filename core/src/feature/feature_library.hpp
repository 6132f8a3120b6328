#pragma once

#include "feature/feature.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// The features that are loaded: their files read and checked, and their modules in the engine.
class FeatureLibrary {
public:
    /// `outer` holds the temporary actions that are created to check a file.
    explicit FeatureLibrary(Object& outer) : outer_(outer) {}

    /// Loads the feature and its dependencies. A failure unloads those that this call loaded.
    Result<const Feature*> load(std::string_view name);
    Result<const Feature*> load_file(const std::filesystem::path& file);
    Result<void> unload(std::string_view name);

    /// Null unless it is loaded.
    const Feature* find(std::string_view name) const;
    /// Dependencies first.
    std::vector<std::string> names() const;
    /// Their modules stay, and still go when their features have been loaded again and are unloaded.
    void forget_files() { loaded_.clear(); }

private:
    void read(Feature& feature);
    void load_dependencies(Feature& feature, const FileNode& names);
    void load_module(Feature& feature, const FileNode& name);
    void read_action(Feature& feature, const FileNode& table, NameResolver& names);
    std::filesystem::path find_module_file(const Feature& feature, const FileNode& name) const;
    Result<void> release_module(const Feature& feature);
    void roll_back(const Feature& failed, std::size_t loaded_before);

    Object& outer_;
    std::vector<std::unique_ptr<Feature>> loaded_;  ///< Dependencies first.
    std::vector<std::string> loading_;              ///< The loads in progress, outermost first.
    std::set<std::string> own_modules_;             ///< The modules that features have loaded.
    std::map<std::string, std::uint64_t> builds_;   ///< The hash of each module file, as it was last loaded.
};

}  // namespace sheaf::detail
