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

enum class ContentKind : std::uint8_t { level, feature };

struct ContentFolder {
    std::filesystem::path path;
    std::string package;  ///< The module that it came with, or `game`.
};

/// In the order in which they are searched.
std::vector<ContentFolder> content_folders(const Engine& engine);

/// Whether a file of this name is sure to lie directly inside the folder that it is looked for in.
bool is_content_name(std::string_view name);

/// The file of the level or feature of that name. `name` may be anything that a peer sent.
Result<std::filesystem::path> find_content(const Engine& engine, ContentKind kind, std::string_view name);

/// The names that `find_content` finds, sorted.
std::vector<std::string> list_content(const Engine& engine, ContentKind kind);

/// The package of the first content folder that holds this file, or `game`.
std::string package_of(const Engine& engine, const std::filesystem::path& file);

/// Judges by the folder that it lies in, else by its keys. A file that gives no sign is a `fallback`.
ContentKind kind_of(const std::filesystem::path& file, ContentKind fallback);

}  // namespace detail
}  // namespace sheaf
