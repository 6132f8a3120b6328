#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/world/level.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace sheaf::detail {

/// A level, and what only a tool wants to know about its file.
struct LevelFile {
    LevelDescription description;
    std::string canonical;                  ///< The content, spelled in one way. The checksum is of this.
    std::map<std::string, unsigned> lines;  ///< By actor.
    std::vector<std::string> warnings;
};

Result<LevelFile> read_level_file(const Engine& engine, const std::filesystem::path& file);

}  // namespace sheaf::detail
