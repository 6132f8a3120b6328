#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/object/module.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace sheaf::detail {

/// What can be learnt of a module's file without loading it. Loading would run its static constructors, and a module
/// for another version may fail on a missing symbol.
struct LibraryScan {
    std::string sdk_version;  ///< Empty if it has no stamp.
    std::uint64_t hash = 0;   ///< Never zero.
};

LibraryScan scan_library(const std::filesystem::path& file);

/// Whether the first library names the second among those that it needs.
bool links_library(const std::filesystem::path& file, const std::filesystem::path& needed);

/// The file of which this is a hidden copy, or itself if it is none.
std::filesystem::path original_of(const std::filesystem::path& library);

/// The hidden copy that holds a later build of the file, if this process or another has made one.
std::optional<std::filesystem::path> find_private_copy(const std::filesystem::path& file, std::uint64_t hash);

/// The file to load for that build: a hidden copy beside it, or itself if no copy can be made or it is loaded already.
/// A library that is overwritten while it is loaded crashes its process, and one name cannot be loaded twice.
Result<std::filesystem::path> private_copy_of(const std::filesystem::path& file, std::uint64_t hash);

/// Fails if the library needs one of which a later build is loaded, since the loader would give it the first.
Result<void> check_links_no_reloaded(const std::filesystem::path& file);

/// Another build of a module from a file: that one if a copy of it is left, else what the file holds now.
Result<ModuleDefinition> load_module_build(const ModuleDefinition& loaded, std::uint64_t build);

}  // namespace sheaf::detail
