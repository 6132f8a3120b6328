#include "feature/feature_library.hpp"

#include "base/scope_exit.hpp"
#include "content/content_search.hpp"
#include "content/library_file.hpp"
#include "content/node_reader.hpp"

#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/os/os.hpp>

#include <algorithm>
#include <new>

namespace sheaf::detail {

const Feature* FeatureLibrary::find(std::string_view name) const {
    const auto feature = std::ranges::find(loaded_, name, &Feature::name);
    return feature == loaded_.end() ? nullptr : feature->get();
}

std::vector<std::string> FeatureLibrary::names() const {
    std::vector<std::string> all;
    all.reserve(loaded_.size());
    for (const auto& feature : loaded_) all.push_back(feature->name);
    return all;
}

Result<const Feature*> FeatureLibrary::load(std::string_view name) {
    if (const Feature* feature = find(name)) return feature;
    const Result<std::filesystem::path> file = find_content(outer_.engine(), ContentKind::feature, name);
    if (!file) return Error{file.error()};
    return load_file(*file);
}

Result<const Feature*> FeatureLibrary::load_file(const std::filesystem::path& file) {
    auto feature = std::make_unique<Feature>(Feature{.name = file.stem().string(), .file = file});
    const std::size_t loaded_before = loaded_.size();
    loading_.push_back(feature->name);
    const ScopeExit finish([this] { loading_.pop_back(); });
    try {
        read(*feature);
    } catch (const FileError& error) {
        roll_back(*feature, loaded_before);
        return Error{located(file, error.line, error.what())};
    } catch (const std::bad_alloc&) {
        feature->actions.clear();
        roll_back(*feature, loaded_before);
        return Error{located(file, 0, out_of_memory)};
    }
    return loaded_.emplace_back(std::move(feature)).get();
}

void FeatureLibrary::read(Feature& feature) {
    const FileNode root = read_toml_file(feature.file);
    check_top_level(root, {"format", "depends_on", "module", "action"});
    if (const FileNode* names = root.find("depends_on")) load_dependencies(feature, *names);
    if (const FileNode* name = root.find("module")) load_module(feature, *name);

    NameResolver names(outer_.engine());
    for (const FileNode& table : root.tables("action")) read_action(feature, table, names);
    for (const auto& [line, warning] : names.warnings) feature.warnings.push_back(located(feature.file, line, warning));
}

void FeatureLibrary::load_dependencies(Feature& feature, const FileNode& names) {
    constexpr std::size_t max_dependency_depth = 32;
    if (names.kind != FileNode::Kind::list) {
        refuse(names.line, "depends_on: expected a list of names, found {}", names.description());
    }
    for (const FileNode& item : names.items) {
        const std::string& name = item.as_text();
        if (std::ranges::find(feature.dependencies, name) != feature.dependencies.end()) {
            refuse(item.line, "depends_on: {} is listed twice", excerpt(name));
        }
        if (auto step = std::ranges::find(loading_, name); step != loading_.end()) {
            std::string circle;
            for (; step != loading_.end(); ++step) circle += *step + " -> ";
            refuse(item.line, "features depend on one another: {}{}", circle, name);
        }
        if (loading_.size() > max_dependency_depth)
            refuse(item.line, "dependencies go more than {} deep", max_dependency_depth);
        if (const Result<const Feature*> dependency = load(name); !dependency)
            refuse(item.line, "{}", dependency.error());
        feature.dependencies.push_back(name);
        feature.canonical += fmt::format("  depends on {}\n", canonical_text(name));
    }
}

void FeatureLibrary::load_module(Feature& feature, const FileNode& name) {
    if (!is_content_name(name.as_text()) || name.text.ends_with(".so") || name.text.ends_with(".dll")) {
        refuse(name.line, "module: {} is not a plain name, such as \"shields\" for {}", excerpt(name.text),
               os::library_file_name("shields"));
    }
    feature.canonical += fmt::format("  module {}\n", canonical_text(name.text));
    Engine& engine = outer_.engine();
    const auto is_loaded = [&](const std::string& wanted) {
        return std::ranges::count(engine.modules(), wanted, &ModuleDefinition::name) > 0;
    };
    if (is_loaded(name.text)) {
        feature.module_name = name.text;
        return;
    }

    const Result<ModuleDefinition> definition = load_module_file(find_module_file(feature, name).string());
    if (!definition) refuse(name.line, "{}", definition.error());
    const std::uint64_t build = definition->build != 0 ? definition->build : scan_library(definition->file).hash;
    std::uint64_t& running = builds_.try_emplace(definition->file, build).first->second;
    if (definition->build == 0 && running != build) {
        refuse(name.line,
               "{} has changed, but its old build would run, since another library links it or its folder cannot be "
               "written; restart",
               definition->file);
    }
    running = build;
    feature.module_name = definition->name;
    if (!is_loaded(definition->name)) own_modules_.insert(definition->name);
    try {
        engine.load_module(*definition);
    } catch (const std::exception& error) {
        refuse(name.line, "cannot load the module {}: {}", name.text, error.what());
    }
}

std::filesystem::path FeatureLibrary::find_module_file(const Feature& feature, const FileNode& name) const {
    std::error_code ignored;
    const std::filesystem::path beside =
        std::filesystem::absolute(feature.file, ignored).lexically_normal().parent_path();
    std::vector<std::filesystem::path> folders{beside};
    if (beside.filename() == "features") folders.push_back(beside.parent_path());
    for (const ContentFolder& folder : content_folders(outer_.engine())) folders.push_back(folder.path);
    for (const std::filesystem::path& folder : std::vector(folders)) {
        // `sheaf_add_module` puts NAME.content beside the library. The folder may be given as `.` or through a symlink.
        for (const auto& spelling : {std::filesystem::absolute(folder / "", ignored).lexically_normal().parent_path(),
                                     std::filesystem::canonical(folder, ignored)}) {
            if (spelling.extension() == ".content") folders.push_back(spelling.parent_path());
        }
    }
    for (const ModuleDefinition& loaded : outer_.engine().modules()) {
        if (!loaded.file.empty()) folders.push_back(std::filesystem::path(loaded.file).parent_path());
    }
    const std::string file_name = os::library_file_name(name.text);
    for (const std::filesystem::path& folder : folders) {
        if (std::filesystem::exists(folder / file_name, ignored)) return folder / file_name;
    }
    refuse(name.line,
           "there is no {} beside this file, in a content folder or beside a loaded module or a NAME.content folder",
           file_name);
}

void FeatureLibrary::read_action(Feature& feature, const FileNode& table, NameResolver& names) {
    const Class& type = names.concrete_class(table.required_text("class", "an action"), FeatureAction::class_key);
    feature.actions.push_back({type.class_name(), table.line, Settings(table, {"class"}, type, names)});
    feature.canonical += fmt::format("  action {}\n{}", type.class_name(), feature.actions.back().settings.canonical());

    const Result<FeatureAction*> trial = ActionAccess::create(feature, feature.actions.back(), outer_);
    if (!trial) refuse(table.line, "{}: {}", type.class_name(), trial.error());
    if (*trial == nullptr) return;
    const Result<void> verdict = ActionAccess::check(**trial);
    ActionAccess::discard(**trial);
    if (!verdict) refuse(table.line, "{}: {}", type.class_name(), verdict.error());
}

Result<void> FeatureLibrary::unload(std::string_view name) {
    const Feature* feature = find(name);
    if (feature == nullptr) return {};
    for (const auto& other : loaded_) {
        if (std::ranges::find(other->dependencies, name) == other->dependencies.end()) continue;
        return Error{fmt::format("the loaded feature {} depends on it", other->name)};
    }
    Result<void> released = release_module(*feature);
    if (released) std::erase_if(loaded_, [&](const auto& each) { return each.get() == feature; });
    return released;
}

Result<void> FeatureLibrary::release_module(const Feature& feature) {
    const auto shares_it = [&](const auto& other) {
        return other.get() != &feature && other->module_name == feature.module_name;
    };
    if (!own_modules_.contains(feature.module_name) || std::ranges::any_of(loaded_, shares_it)) return {};
    try {
        Engine& engine = outer_.engine();
        if (engine.find_package(feature.module_name) != nullptr) engine.unload_module(feature.module_name);
    } catch (const std::logic_error& error) {
        return Error{error.what()};
    }
    own_modules_.erase(feature.module_name);
    return {};
}

void FeatureLibrary::roll_back(const Feature& failed, std::size_t loaded_before) {
    // A module cannot be unloaded inside a tick. It then stays loaded, and the next attempt reuses it.
    static_cast<void>(release_module(failed));
    while (loaded_.size() > loaded_before) {
        static_cast<void>(release_module(*loaded_.back()));
        loaded_.pop_back();
    }
}

}  // namespace sheaf::detail
