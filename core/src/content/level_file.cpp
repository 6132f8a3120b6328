#include "content/level_file.hpp"

#include "content/content_search.hpp"
#include "content/node_reader.hpp"
#include "content/settings.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <memory>
#include <new>

namespace sheaf::detail {
namespace {

/// Bounds the work of `set_owner`, which visits the whole chain.
constexpr int max_owner_chain = 32;

class LevelReader {
public:
    LevelReader(const Engine& engine, const std::filesystem::path& file)
        : engine_(engine), file_(file), names_(engine) {}

    LevelFile read() {
        const FileNode root = read_toml_file(file_);
        check_top_level(root, {"format", "actor"});
        name_level();
        // Declare all actors first, so that a reference may name an actor further down the file.
        const std::vector<FileNode>& actors = root.tables("actor");
        for (const FileNode& actor : actors) declare(actor);
        for (std::size_t i = 0; i < actors.size(); ++i) configure(actors[i], level_.description.actors[i]);
        check_owners();

        if (!actors.empty()) level_.description.checksum = hash_text(level_.canonical);
        for (const auto& [line, warning] : names_.warnings) level_.warnings.push_back(located(file_, line, warning));
        return std::move(level_);
    }

private:
    void name_level() {
        LevelDescription& description = level_.description;
        description.name = file_.stem().string();
        description.file = file_.string();
        description.package = package_of(engine_, file_);
        if (!is_content_name(description.name)) {
            refuse(0, "a level is named for its file, whose name may not have a dot in front or a backslash");
        }
        const Class* namesake = engine_.find_class(description.name);
        if (namesake != nullptr && namesake->outer()->name() == description.package) {
            refuse(0, "the level and the class {} would have the same path; rename the file", description.name);
        }
    }

    void declare(const FileNode& actor) {
        const FileNode& name = actor.required_text("name", "an actor");
        if (!is_plain_name(name.text)) {
            refuse(name.line, "{} cannot be a name, which has 1 to {} bytes and no slash or control character",
                   excerpt(name.text), max_name_bytes);
        }
        if (const auto [first, is_new] = level_.lines.emplace(name.text, name.line); !is_new) {
            refuse(name.line, "duplicate name {}, which the actor at line {} already has; did you mean {}?",
                   excerpt(name.text), first->second, free_name(name.text));
        }
        const Class& type = names_.concrete_class(actor.required_text("class", "an actor"), Actor::class_key);
        names_.declare_actor(name.text, type);
        level_.description.actors.push_back({name.text, type.class_name()});
    }

    std::string free_name(const std::string& taken) const {
        for (int number = 2;; ++number) {
            std::string name = fmt::format("{}_{}", taken, number);
            if (!level_.lines.contains(name)) return name;
        }
    }

    void configure(const FileNode& actor, LevelDescription::Placement& placement) {
        const Class& type = *engine_.find_class(placement.class_name);
        auto settings = std::make_shared<const Settings>(Settings(actor, {"name", "class"}, type, names_));
        level_.canonical += fmt::format("  actor {}: {}\n{}", canonical_text(placement.name), placement.class_name,
                                        settings->canonical());
        if (const FileNode* owner = settings->find("owner")) owners_[placement.name] = *owner;
        placement.configure = [settings](Actor& placed) { settings->apply(placed, cast<Level>(placed.outer())); };
    }

    void check_owners() const {
        for (const auto& [actor, first_owner] : owners_) {
            int length = 0;
            for (auto entry = owners_.find(actor); entry != owners_.end(); entry = owners_.find(entry->second.text)) {
                if (entry->second.text == actor) refuse(first_owner.line, "{} would own itself", excerpt(actor));
                if (++length > max_owner_chain) {
                    refuse(first_owner.line, "the owners of {} form a circle, or a chain of more than {}",
                           excerpt(actor), max_owner_chain);
                }
            }
        }
    }

    const Engine& engine_;
    const std::filesystem::path& file_;
    NameResolver names_;
    LevelFile level_;
    std::map<std::string, FileNode> owners_;  ///< By the actor that is owned.
};

}  // namespace

Result<LevelFile> read_level_file(const Engine& engine, const std::filesystem::path& file) {
    try {
        return LevelReader(engine, file).read();
    } catch (const FileError& error) {
        return Error{located(file, error.line, error.what())};
    } catch (const std::bad_alloc&) {
        return Error{located(file, 0, out_of_memory)};
    }
}

}  // namespace sheaf::detail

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
    return is_path && std::ranges::count(engine.options().levels, name_or_file, &LevelDescription::name) == 0
               ? load_level_file(engine, name_or_file)
               : load_level_by_name(engine, name_or_file);
}

Result<LevelDescription> load_level_by_name(const Engine& engine, std::string_view name) {
    const std::vector<LevelDescription>& made = engine.options().levels;
    if (const auto found = std::ranges::find(made, name, &LevelDescription::name); found != made.end()) return *found;
    const Result<std::filesystem::path> file = detail::find_content(engine, detail::ContentKind::level, name);
    if (file) return load_level_file(engine, *file);
    if (LevelDescription empty; name == empty.name) return empty;
    return Error{file.error()};
}

}  // namespace sheaf
