#include "content/content_search.hpp"
#include "content/level_reader.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/world/engine.hpp>

namespace sheaf {
namespace {

Result<LevelDescription> load_level_file(const Engine& engine, const std::filesystem::path& file) {
    Result<detail::LevelFile> level = detail::read_level_file(engine, file);
    if (!level) return Error{level.error()};
    for (const std::string& warning : level->warnings) engine.log().warn(warning);
    return std::move(level->description);
}

}  // namespace

Result<LevelDescription> load_level(const Engine& engine, std::string_view name_or_file) {
    const bool is_path = name_or_file.find('/') != std::string_view::npos || name_or_file.ends_with(".toml");
    return is_path ? load_level_file(engine, name_or_file) : load_level_by_name(engine, name_or_file);
}

Result<LevelDescription> load_level_by_name(const Engine& engine, std::string_view name) {
    const Result<std::filesystem::path> file = detail::find_content(engine, detail::ContentKind::level, name);
    if (file) return load_level_file(engine, *file);
    if (LevelDescription empty; name == empty.name) return empty;
    return Error{file.error()};
}

}  // namespace sheaf
