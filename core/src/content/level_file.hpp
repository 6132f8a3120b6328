#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/world/level.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace sheaf::detail {

/// A level, and the details of its file that `sheaf-check` prints.
struct LevelFile {
    LevelDescription description;
    std::string canonical;                  ///< The values in canonical form, from which the checksum is made.
    std::map<std::string, unsigned> lines;  ///< By actor.
    std::vector<std::string> warnings;
};

Result<LevelFile> read_level_file(const Engine& engine, const std::filesystem::path& file);

}  // namespace sheaf::detail
