#include "content/content_search.hpp"
#include "content/file_node.hpp"
#include "content/level_file.hpp"
#include "content/table_file.hpp"
#include "feature/feature_library.hpp"

#include <sheaf/core/content/level_check.hpp>
#include <sheaf/core/detail/file_check.hpp>
#include <sheaf/core/detail/tables.hpp>
#include <sheaf/core/world/engine.hpp>

namespace sheaf::detail {
namespace {

std::string heading(std::size_t count, std::string_view kind, std::string_view noun, std::uint64_t checksum) {
    return fmt::format("a {} with {} {}{}, checksum {:016x}\n", kind, count, noun, count == 1 ? "" : "s", checksum);
}

FileReport check_level_file(Engine& engine, const std::filesystem::path& file) {
    const Result<LevelFile> level = read_level_file(engine, file);
    if (!level) return {.errors = {level.error()}};

    const LevelDescription& description = level->description;
    FileReport report{heading(description.actors.size(), "level", "actor", description.checksum) + level->canonical,
                      level->warnings};
    for (const LevelReport::Finding& finding : LevelCheck::run_all(engine, description).findings) {
        const auto line = level->lines.find(finding.actor);
        (finding.is_error ? report.errors : report.warnings)
            .push_back(line == level->lines.end()
                           ? located(file, 0, finding.message)
                           : located(file, line->second, finding.actor + ": " + finding.message));
    }
    return report;
}

FileReport check_feature_file(Engine& engine, const std::filesystem::path& file) {
    FeatureLibrary library(*engine.editor());
    const Result<const Feature*> loaded = library.load_file(file);
    if (!loaded) return {.errors = {loaded.error()}};
    const Feature& feature = **loaded;
    return {heading(feature.actions.size(), "feature", "action", feature.checksum()) + feature.canonical,
            feature.warnings};
}

FileReport check_table_file(Engine& engine, const std::filesystem::path& file) {
    const TableData* loaded = tables_of(engine).find(file.stem().string());
    if (loaded == nullptr) {
        const std::string cause = "no loaded module lists the table " + excerpt(file.stem().string());
        return {.errors = {located(file, 0, cause + "; name the one that does with --module")}};
    }
    TableData table{.recipe = loaded->recipe, .package = loaded->package};
    try {
        TableFile(file, table).read_values(engine);
    } catch (const std::invalid_argument& error) {
        return {.errors = {error.what()}};
    }
    return {heading(table.rows.size(), "table", "row", table.checksum) + table.canonical};
}

}  // namespace

FileReport check_file(Engine& editor_engine, std::string_view path) {
    const bool has_name_of_table =
        tables_of(editor_engine).find(std::filesystem::path(path).stem().string()) != nullptr;
    const ContentKind kind = kind_of(path, has_name_of_table ? ContentKind::table : ContentKind::level);
    if (kind == ContentKind::table) return check_table_file(editor_engine, path);
    return kind == ContentKind::level ? check_level_file(editor_engine, path) : check_feature_file(editor_engine, path);
}

}  // namespace sheaf::detail
