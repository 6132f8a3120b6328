#include "content/content_search.hpp"

#include "content/file_node.hpp"
#include "content/nearest_name.hpp"

#include <sheaf/core/world/engine.hpp>
#include <sheaf/os/os.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

namespace sheaf::detail {
namespace {

std::string noun_of(ContentKind kind) {
    constexpr std::array nouns{"level", "feature", "table"};
    return nouns.at(static_cast<std::size_t>(kind));
}

/// Each content folder's subfolder for that kind, followed by the folder itself. Tables are only in the subfolder.
std::vector<ContentFolder> search_path(const Engine& engine, ContentKind kind) {
    std::vector<ContentFolder> places;
    for (const ContentFolder& folder : content_folders(engine)) {
        places.push_back({folder.path / (noun_of(kind) + "s"), folder.package});
        if (kind != ContentKind::table) places.push_back(folder);
    }
    return places;
}

/// The top of a content folder may hold both levels and features, so a file's name does not tell its kind.
bool holds_kind(const std::filesystem::path& file, ContentKind kind) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(file, ignored) && kind_of(file, kind) == kind;
}

std::optional<ContentKind> kind_by_keys(const FileNode& root) {
    for (const FileNode& item : root.items) {
        if (item.key == "actor" || is_near_miss(item.key, "actors")) return ContentKind::level;
        for (const char* key : {"action", "depends_on", "module"}) {
            if (is_near_miss(item.key, key)) return ContentKind::feature;
        }
    }
    return std::nullopt;
}

}  // namespace

std::vector<ContentFolder> content_folders(const Engine& engine) {
    std::vector<ContentFolder> folders;
    for (const std::string& folder : engine.options().content_dirs) folders.push_back({folder, "game"});
    for (const ModuleDefinition& loaded : engine.modules()) {
        if (!loaded.content_dir.empty()) folders.push_back({loaded.content_dir, loaded.name});
    }
    return folders;
}

bool is_content_name(std::string_view name) {
    const auto is_bad = [](char c) {
        return c == '/' || c == '\\' || c == '\x7f' || static_cast<unsigned char>(c) < ' ';
    };
    return !name.empty() && name.size() <= max_name_bytes && name.front() != '.' &&
           std::ranges::none_of(name, is_bad) && os::is_plain_file_name(name);
}

Result<std::filesystem::path> find_content(const Engine& engine, ContentKind kind, std::string_view name) {
    const std::string noun = noun_of(kind);
    if (!is_content_name(name)) {
        return Error{fmt::format("{} cannot be a {}'s name, which has 1 to {} bytes, no slash and no dot in front",
                                 excerpt(name), noun, max_name_bytes)};
    }
    for (const auto& [place, package] : search_path(engine, kind)) {
        std::filesystem::path file = place / (std::string(name) + ".toml");
        if (holds_kind(file, kind)) return file;
    }
    const std::string hint = suggestion(name, list_content(engine, kind));
    return Error{printable(fmt::format("there is no {} named {}{}", noun, excerpt(name),
                                       hint.empty() ? "; no content folder has any" : hint))};
}

std::vector<std::string> list_content(const Engine& engine, ContentKind kind) {
    std::set<std::string> names;
    for (const auto& [place, package] : search_path(engine, kind)) {
        std::error_code problem;
        for (std::filesystem::directory_iterator entry(place, problem), end; !problem && entry != end;
             entry.increment(problem)) {
            const std::filesystem::path& file = entry->path();
            if (file.extension() == ".toml" && is_content_name(file.stem().string()) && holds_kind(file, kind)) {
                names.insert(file.stem().string());
            }
        }
    }
    return {names.begin(), names.end()};
}

std::string package_of(const Engine& engine, const std::filesystem::path& file) {
    std::error_code ignored;
    const std::filesystem::path parent = std::filesystem::absolute(file, ignored).parent_path();
    for (const auto& [place, package] : search_path(engine, ContentKind::level)) {
        if (std::filesystem::equivalent(place, parent, ignored)) return package;
    }
    return "game";
}

ContentKind kind_of(const std::filesystem::path& file, ContentKind fallback) {
    std::error_code ignored;
    const std::filesystem::path folder =
        std::filesystem::absolute(file, ignored).lexically_normal().parent_path().filename();
    if (folder == "levels") return ContentKind::level;
    if (folder == "features") return ContentKind::feature;
    if (folder == "tables") return ContentKind::table;
    try {
        return kind_by_keys(read_toml_file(file)).value_or(fallback);
    } catch (const std::exception&) {
        // The caller reads the file next, and reports the error then.
        return fallback;
    }
}

}  // namespace sheaf::detail
