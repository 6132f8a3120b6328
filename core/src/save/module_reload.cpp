#include "base/scope_exit.hpp"
#include "content/file_node.hpp"
#include "content/library_file.hpp"
#include "content/nearest_name.hpp"
#include "feature/feature_library.hpp"
#include "feature/feature_set.hpp"
#include "object/lasting_callbacks.hpp"
#include "save/restorer.hpp"
#include "save/save_session.hpp"
#include "save/snapshot.hpp"
#include "subsystem/collection_access.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/module_reload.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/feature/feature_manager.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

namespace sheaf::detail {
namespace {

const ModuleDefinition* find_loaded_module(const Engine& engine, std::string_view name) {
    for (const LoadedModule& each : engine.parts().modules) {
        if (each.definition.name == name) return &each.definition;
    }
    return nullptr;
}

/// The code of a module that builds on this one would go on using the old layouts.
Result<void> check_nothing_depends_on(const Engine& engine, const ModuleDefinition& module) {
    const Package* package = engine.find_package(module.name);
    const auto refuse = [](const std::string& other) {
        return Error{fmt::format("the module {} builds on it, and would go on using the old code", other)};
    };
    for (const Class* type : engine.parts().classes.classes()) {
        const auto is_its = [&](const DefaultSubobject& each) {
            return engine.find_class(each.type.name)->outer() == package;
        };
        if (type->outer() != package && type->parent() != nullptr &&
            (type->parent()->outer() == package || std::ranges::any_of(type->info().default_subobjects, is_its)))
            return refuse(type->outer()->name());
    }
    for (const ModuleDefinition& other : engine.modules()) {
        if (other.name != module.name && module.build != 0 && !other.file.empty() &&
            links_library(other.file, module.file))
            return refuse(other.name);
    }
    return {};
}

Result<LevelDescription> read_level_again(const Engine& engine, LevelDescription source) {
    if (source.actors.empty() && !source.file.empty()) return load_level(engine, source.file);
    if (std::ranges::count(engine.options().levels, source.name, &LevelDescription::name) > 0)
        return load_level_by_name(engine, source.name);
    // The game made this one, and its closures are for the old layouts. The values that they set are carried.
    for (LevelDescription::Placement& placement : source.actors) placement.configure = nullptr;
    return source;
}

class Reload final : public ModuleReload {
public:
    Reload(Engine& engine, ModuleDefinition rebuilt)
        : engine_(engine),
          rebuilt_(std::move(rebuilt)),
          table_(engine.parts().saves != nullptr ? engine.parts().saves->table : own_table_) {}

    /// Also reads the levels for the new classes.
    Result<void> try_in_own_engine() try {
        EngineOptions options = engine_.options();
        options.modules = engine_.modules();
        std::ranges::replace_if(
            options.modules, [&](const ModuleDefinition& each) { return each.name == rebuilt_.name; }, rebuilt_);
        options.log_sink = [](LogLevel /*level*/, std::string_view /*line*/) {};
        Engine trial(std::move(options), Engine::Unstarted{});
        FeatureLibrary features(trial);
        if (FeatureManager* manager = feature_manager()) {
            for (const std::string& name : FeatureAccess::features(*manager).loaded_names()) {
                if (const Result<const Feature*> loaded = features.load(name); !loaded) return Error{loaded.error()};
            }
        }
        for (const Level* level : carried_world() != nullptr ? carried_world()->levels() : std::vector<Level*>()) {
            Result<LevelDescription> source = read_level_again(trial, LevelAccess::source(*level));
            if (!source) return Error{source.error()};
            check_level(trial, *source);
            (level->is_added() ? added_levels_[level->name()] : main_level_) = std::move(*source);
        }
        return {};
    } catch (const std::exception& error) {
        return Error{error.what()};
    }

    Result<void> tear_down() override {
        EngineParts& parts = engine_.parts();
        parts.is_reloading = true;
        table_.set_reloading(true);
        list_owners(engine_);
        if (GameInstance* game = engine_.game(); game != nullptr && game->current_world() != nullptr)
            GameAccess::close_world(*game, [&](World& /*world*/) { copy_state(); });
        else
            copy_state();
        Lifecycle::free_pending_destroy(engine_);
        if (FeatureManager* manager = feature_manager()) {
            static_cast<void>(FeatureAccess::change(*manager, [&] {
                features_ = FeatureAccess::features(*manager).suspend();
                return Result<void>();
            }));
        }
        for (const Owner& owner : owners_ | std::views::reverse) {
            if (SubsystemCollection* collection = owner.object->owned_collection())
                CollectionAccess::suspend(*collection);
            for (Object* inner : owner.object->inners()) {
                if (!outlives_reload(*inner)) Lifecycle::mark_pending_destroy(*inner, EndPlayReason::travel);
            }
            Lifecycle::free_pending_destroy(engine_);
        }
        parts.lasting_callbacks.cancel_all();
        return rebuilt_.name.empty() ? Result<void>() : replace_module();
    }

    void rebuild() override {
        EngineParts& parts = engine_.parts();
        if (parts.saves == nullptr) parts.restorer = &own_restorer_;
        const ScopeExit finish([&] {
            if (parts.saves == nullptr) parts.restorer = nullptr;
            parts.is_reloading = parts.in_tick = false;
            table_.set_reloading(false);
        });
        parts.in_tick = true;
        const Restorer::Window window(parts.restorer);
        for (Owner& owner : owners_) parts.restorer->restore_inners(*owner.object, std::move(owner.inners));
        for (const Owner& owner : owners_) {
            Lifecycle::init_collection(*owner.object);
            Lifecycle::start_inners(*owner.object);
            if (owner.object == engine_.game()) resume_features();
        }
        if (!world_) return;
        parts.restorer->expect_world({std::move(*world_), std::move(added_levels_)});
        GameAccess::begin_world(*engine_.game(), main_level_);
        // This comes last, since a controller that begins play makes its pawn the view target.
        restore_links();
    }

private:
    /// A connection, and the id of an actor.
    using Link = std::pair<Ref<Connection>, std::uint64_t>;
    struct Owner {
        Object* object = nullptr;
        std::vector<SavedObject> inners{};
    };

    FeatureManager* feature_manager() const {
        return engine_.game() != nullptr ? engine_.game()->subsystem<FeatureManager>() : nullptr;
    }

    /// Null on a client, which gets its world from the server again.
    World* carried_world() const {
        return engine_.game() != nullptr && engine_.net_mode() != NetMode::client ? engine_.game()->current_world()
                                                                                  : nullptr;
    }

    void list_owners(Object& object) {
        owners_.push_back({&object});
        for (Object* inner : object.inners()) {
            if (outlives_reload(*inner) && !inner->is_a<Subsystem>()) list_owners(*inner);
        }
    }

    void copy_state() {
        Lifecycle::free_pending_destroy(engine_);
        std::vector<const Object*> copied;
        for (Owner& owner : owners_) {
            for (Object* inner : owner.object->inners()) {
                if (outlives_reload(*inner) || inner->is_a<World>() ||
                    (inner->is_replicated() && !inner->has_authority()))
                    continue;
                owner.inners.push_back(copy_whole_state(*inner, table_));
                copied.push_back(inner);
            }
        }
        if (World* world = carried_world()) {
            copy_links();
            world_ = copy_whole_state(*world, table_);
            copied.push_back(world);
        }
        for (const Object* each : copied) forget_entries(*each, table_);
    }

    /// Notes by their ids the actors that the engine and the connections refer to.
    void copy_links() {
        for (Connection* each : engine_.game()->connections()) {
            if (each->view_target() != nullptr)
                view_targets_.emplace_back(each, table_.ensure(*each->view_target()).id);
            ConnectionAccess::for_each_added_view_target(
                *each, [&](const Actor& target) { added_view_targets_.emplace_back(each, table_.ensure(target).id); });
        }
        engine_.parts().smoother.server_stepper().for_each_predicted(
            [&](const Actor& actor, Connection& player) { predicted_.emplace_back(&player, table_.ensure(actor).id); });
        for (PlacedSurvivor& each : std::exchange(engine_.parts().placed_survivors, {})) {
            if (const Object* actor = each.actor.object())
                placed_survivors_.emplace_back(std::move(each), table_.ensure(*actor).id);
        }
        for (const AnchorPtr& each : std::exchange(engine_.parts().surviving_pawns, {})) {
            if (each.object() != nullptr) surviving_pawns_.push_back(table_.ensure(*each.object()).id);
        }
    }

    void restore_each(const std::vector<Link>& links, FunctionRef<void(Connection&, Actor&)> restore) {
        for (const auto& [connection, id] : links) {
            if (auto* actor = cast<Actor>(table_.target_of(id, nullptr).object()); connection && actor != nullptr)
                restore(*connection, *actor);
        }
    }

    void restore_links() {
        restore_each(view_targets_, [](Connection& player, Actor& actor) { player.set_view_target(&actor); });
        restore_each(added_view_targets_, [](Connection& player, Actor& actor) { player.add_view_target(actor); });
        restore_each(predicted_, [](const Connection& player, Actor& actor) { actor.predict_for(player); });
        EngineParts& parts = engine_.parts();
        for (const auto& [old, id] : placed_survivors_)
            parts.placed_survivors.push_back({table_.target_of(id, nullptr), old.level_path, old.name});
        for (const std::uint64_t id : surviving_pawns_) parts.surviving_pawns.push_back(table_.target_of(id, nullptr));
    }

    Result<void> replace_module() {
        std::vector<LoadedModule>& modules = engine_.parts().modules;
        const ModuleDefinition old = *find_loaded_module(engine_, rebuilt_.name);
        const std::ptrdiff_t place =
            std::ranges::find(modules, old.name, [](const LoadedModule& each) { return each.definition.name; }) -
            modules.begin();
        Result<void> result;
        try {
            engine_.unload_module(old.name);
            engine_.load_module(rebuilt_);
        } catch (const std::exception& error) {
            result = Error{error.what()};
            engine_.load_module(old);
        }
        // The order of the modules is that of their content folders.
        if (modules.back().definition.name == old.name)
            std::rotate(modules.begin() + place, modules.end() - 1, modules.end());
        return result;
    }

    void resume_features() {
        FeatureManager& manager = *feature_manager();
        const Result<void> resumed =
            FeatureAccess::change(manager, [&] { return FeatureAccess::features(manager).resume(features_); });
        if (!resumed) engine_.log().error(resumed.error());
    }

    Engine& engine_;
    ModuleDefinition rebuilt_;
    // For an engine that has no save.
    SaveTable own_table_;
    Restorer own_restorer_{engine_, own_table_};
    SaveTable& table_;

    LevelDescription main_level_;
    std::map<std::string, LevelDescription> added_levels_;
    FeatureSet::Suspended features_;
    std::vector<Owner> owners_;  ///< Outers first.
    std::optional<SavedObject> world_;
    std::vector<Link> view_targets_;
    std::vector<Link> added_view_targets_;
    std::vector<Link> predicted_;
    std::vector<std::pair<PlacedSurvivor, std::uint64_t>> placed_survivors_;
    std::vector<std::uint64_t> surviving_pawns_;
};

}  // namespace

Result<ModuleDefinition> load_rebuilt_module(const Engine& engine, std::string_view name, std::uint64_t build) {
    const ModuleDefinition* loaded = find_loaded_module(engine, name);
    if (loaded == nullptr) {
        std::vector<std::string> names;
        for (const ModuleDefinition& each : engine.modules()) names.push_back(each.name);
        return Error{fmt::format("no module named {} is loaded{}", excerpt(name), suggestion(name, names))};
    }
    if (loaded->build == 0) return Error{"it is linked into this program or into another module"};
    Result<ModuleDefinition> rebuilt = load_module_build(*loaded, build);
    if (!rebuilt) return rebuilt;
    if (rebuilt->name != name)
        return Error{fmt::format("{} now holds the module {}", loaded->source, excerpt(rebuilt->name))};
    if (rebuilt->build == 0)
        return Error{fmt::format("the folder of {} cannot be written, and a new build must run from a copy there",
                                 loaded->file)};
    return rebuilt;
}

Result<std::unique_ptr<ModuleReload>> prepare_reload(Engine& engine, const ModuleDefinition& rebuilt) {
    if (engine.parts().in_tick || engine.parts().callback_depth > 0)
        return Error{"that cannot be done from inside a tick or a callback"};
    const ModuleDefinition* loaded = find_loaded_module(engine, rebuilt.name);
    if (loaded == nullptr && !rebuilt.name.empty())
        return Error{fmt::format("no module named {} is loaded", excerpt(rebuilt.name))};
    if (const Result<void> free = loaded != nullptr ? check_nothing_depends_on(engine, *loaded) : Result<void>(); !free)
        return Error{free.error()};
    // A travel that is under way has a level for the old classes.
    if (engine.game() != nullptr) GameAccess::finish_travel(*engine.game());
    Lifecycle::free_pending_destroy(engine);
    auto reload = std::make_unique<Reload>(engine, rebuilt);
    if (const Result<void> tried = reload->try_in_own_engine(); !tried) return Error{tried.error()};
    return std::unique_ptr<ModuleReload>(std::move(reload));
}

}  // namespace sheaf::detail
