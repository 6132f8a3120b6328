#pragma once

#include <sheaf/core/base/result.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

class Engine;

namespace detail {

enum class ContentKind : std::uint8_t { level, feature, table };

struct ContentFolder {
    std::filesystem::path path;
    std::string package;  ///< The module that it came with, or `game`.
};

/// In the order in which they are searched.
std::vector<ContentFolder> content_folders(const Engine& engine);

/// Whether the name is safe as a file name: it cannot escape the folder in which it is looked up.
bool is_content_name(std::string_view name);

/// The file of the level, feature or table of that name. `name` is untrusted.
Result<std::filesystem::path> find_content(const Engine& engine, ContentKind kind, std::string_view name);

/// The names that `find_content` finds, sorted.
std::vector<std::string> list_content(const Engine& engine, ContentKind kind);

/// The package of the first content folder that holds this file, or `game`.
std::string package_of(const Engine& engine, const std::filesystem::path& file);

/// Infers a file's kind from its folder, or else from its keys. Returns `fallback` if neither tells.
ContentKind kind_of(const std::filesystem::path& file, ContentKind fallback);

}  // namespace detail
}  // namespace sheaf
