#include "base/raise.hpp"
#include "base/scope_exit.hpp"
#include "object/class_checks.hpp"
#include "save/save_session.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <algorithm>
#include <cmath>

namespace sheaf {
namespace {

/// The first object in or under `object` that prevents unloading `package`, or null.
const Object* find_dependent(const Object& object, const Package& package) {
    const bool goes_with_package = object.outer() == &package && detail::NetView(object).is_class_default();
    const bool is_dynamic = object.is_a<EngineSubsystem>() || object.is_a<EditorSubsystem>();
    const bool is_its_instance = object.type().outer() == &package;
    if (goes_with_package || (is_dynamic && is_its_instance)) return nullptr;

    const auto* type = cast<Class>(&object);
    const bool is_subclass = type != nullptr && type->outer() != &package && type->parent() != nullptr &&
                             type->parent()->outer() == &package;
    const bool is_its_level = object.outer() == &package && type == nullptr;
    if (is_its_instance || is_subclass || is_its_level) return &object;

    const Object* found = nullptr;
    detail::for_each_inner(object, [&](const Object& inner) {
        if (found == nullptr) found = find_dependent(inner, package);
    });
    return found;
}

}  // namespace

Engine::Engine(EngineOptions options) : Engine(std::move(options), Unstarted{}) {
    start();
}

Engine::Engine(EngineOptions options, Unstarted /*tag*/)
    : options_(std::move(options)), parts_(std::make_unique<detail::EngineParts>(*this)) {
    if (const Result<void> valid = check_key_values(options_.settings, "setting"); !valid)
        throw std::invalid_argument(valid.error());
    ModuleBuilder core;
    const ModuleDefinition definition = detail::core_module();
    definition.describe(core);
    Package& package = parts_->classes.add(definition.name, core.recipes_);
    // The name is lower case, because the class `Engine` has the capitalised one in the same package.
    detail::Lifecycle::attach(*this, *parts_->classes.find(class_key.id), &package, "engine");
    try {
        for (const ModuleDefinition& each : options_.modules) load_module(each);
        // A subsystem's Manager may be in any of those.
        is_loading_first_modules_ = false;
        for (const Package* each : packages()) detail::check_subsystems(*each);

    } catch (...) {
        shut_down();
        throw;
    }
}

void Engine::start() {
    detail::Lifecycle::start(*this);
    if (!options_.is_editor) return;
    editor_ = static_cast<Editor&>(detail::Lifecycle::create(class_of<Editor>(), *this, "Editor"));
    detail::Lifecycle::start(*editor_);
}

Engine::~Engine() {
    shut_down();
}

void Engine::shut_down() {
    parts_->is_shutting_down = true;
    const auto fail_requests = [this] {
        parts_->requests.fail_all("the game has ended");
        parts_->requests.deliver(*this);
    };
    fail_requests();
    for (Object* part : std::initializer_list<Object*>{game(), editor()}) {
        if (part != nullptr) detail::Lifecycle::mark_pending_destroy(*part, EndPlayReason::quit);
        detail::Lifecycle::free_pending_destroy(*this);
    }
    // An end of play may have made more.
    fail_requests();
    detail::Lifecycle::shut_down(*this);
    // Timers and the stored exception may hold code and data of the modules, so destroy them first.
    parts_->timers.clear();
    parts_->exceptions.drop_kept_exception();
    while (!parts_->classes.packages().empty()) parts_->classes.remove(*parts_->classes.packages().back());
}

const Class* Engine::find_class(std::string_view name) const {
    return parts_->classes.find(name);
}

std::vector<const Class*> Engine::derived_classes(const Class& base) const {
    std::vector<const Class*> derived;
    for (const Class* each : parts_->classes.classes()) {
        if (each->derives_from(base)) derived.push_back(each);
    }
    return derived;
}

Package* Engine::find_package(std::string_view name) const {
    return parts_->classes.find_package(name);
}

std::vector<Package*> Engine::packages() const {
    return parts_->classes.packages();
}

Object* Engine::find_object(std::string_view path) const {
    const auto take_name = [&] {
        const std::string_view name = path.substr(0, path.find('/'));
        path.remove_prefix(std::min(path.size(), name.size() + 1));
        return name;
    };
    Object* object = find_package(take_name());
    while (object != nullptr && !path.empty()) object = object->find_inner(take_name());
    return object;
}

GameInstance* Engine::game() const {
    return game_.get();
}

GameInstance& Engine::start_game() {
    if (!game_) {
        game_ = static_cast<GameInstance&>(detail::Lifecycle::create(class_of<GameInstance>(), *this, "GameInstance"));
        parts_->saves != nullptr ? parts_->saves->start_game(*game_) : detail::Lifecycle::start(*game_);
    }
    return *game_;
}

World& Engine::open_level(const LevelDescription& level) {
    detail::require_safe_point(*this, "open a level");
    // Opening frees objects, so its callbacks must not start another opening or a tick.
    parts_->in_tick = true;
    const detail::ScopeExit finish([this] { parts_->in_tick = false; });
    return detail::GameAccess::open_level(start_game(), level);
}

void Engine::tick(Seconds delta) {
    if (!std::isfinite(delta.count()) || delta.count() < 0) detail::raise("a tick cannot last {} s", delta.count());
    detail::require_safe_point(*this, "tick");
    parts_->in_tick = true;
    const detail::ScopeExit finish([this] { parts_->in_tick = false; });

    time_ += delta;
    parts_->smoother.begin_tick(delta);
    parts_->timers.run_due(time_);
    parts_->smoother.run_steps(delta);
    parts_->ticks.run();
    detail::run_ready_callbacks(*this);
    // An authority delivers its own player's answers after that player's notifications, in its commit.
    if (parts_->driver == nullptr || net_mode() == NetMode::client) parts_->requests.deliver(*this);
    parts_->client_writes.check(*this);
    detail::Lifecycle::free_pending_destroy(*this);
    if (game_) detail::GameAccess::finish_travel(*game_);
    detail::Lifecycle::free_pending_destroy(*this);
    parts_->smoother.end_tick();
    parts_->invariants.check();
}

std::optional<std::string> Engine::setting(std::string_view key) const {
    const auto found = options_.settings.find(std::string(key));
    if (found == options_.settings.end()) return std::nullopt;
    return found->second;
}

bool Engine::is_reloading() const {
    return parts().is_reloading;
}

void Engine::fail(std::string_view reason) {
    log().error(reason);
    if (!failure_) failure_ = printable(reason);
}

Seconds Engine::server_time() const {
    return net_mode() == NetMode::client ? parts_->time_origin + parts_->smoother.clock().server_time() : time_;
}

Smoothing& Engine::smoothing() const {
    return parts_->smoother.settings();
}

std::uint64_t Engine::exception_count() const {
    return parts_->exceptions.count();
}

detail::ObjectEvents& detail::object_events_of(const Engine& engine) {
    return engine.parts().object_events;
}

void detail::set_net_driver(Engine& engine, NetDriver* driver) {
    engine.parts().driver = driver;
}

Package& Engine::load_module(const ModuleDefinition& definition) {
    for (const detail::LoadedModule& loaded : parts_->modules) {
        if (loaded.definition.name != definition.name) continue;
        if (loaded.definition.describe != definition.describe) {
            detail::raise("two different modules are named {}", definition.name);
        }
        return *find_package(definition.name);
    }
    if (definition.name.empty() || definition.describe == nullptr) detail::raise("a module needs a name and a body");
    if (find_package(definition.name) != nullptr) detail::raise("a module cannot be named {}", definition.name);

    ModuleBuilder builder;
    definition.describe(builder);
    parts_->modules.push_back({definition, builder.default_level_});
    try {
        // A table may name classes, and a default object may read tables.
        const Package& added = parts_->classes.add(definition.name, builder.recipes_,
                                                   [&] { parts_->tables.add(definition.name, builder.tables_); });
        if (!is_loading_first_modules_) detail::check_subsystems(added);
    } catch (...) {
        if (Package* left = find_package(definition.name)) parts_->classes.remove(*left);
        parts_->tables.remove(definition.name);
        parts_->modules.pop_back();
        throw;
    }
    Package& package = *find_package(definition.name);
    for (SubsystemCollection* collection : dynamic_collections()) collection->add_from(package);
    detail::run_callback(package, "a handler of its loading", [&] { module_loaded.emit(package); });
    return package;
}

void Engine::unload_module(std::string_view name) {
    detail::require_safe_point(*this, "unload a module");
    const auto is_named = [&](const detail::LoadedModule& loaded) { return loaded.definition.name == name; };
    if (std::ranges::none_of(parts_->modules, is_named)) detail::raise("no module named {} is loaded", name);
    Package& package = *find_package(name);

    detail::Lifecycle::free_pending_destroy(*this);
    for (const Package* each : packages()) {
        if (const Object* dependent = find_dependent(*each, package)) {
            detail::raise<std::logic_error>("cannot unload the module {} while {} exists", name, dependent->path());
        }
    }
    detail::run_callback(package, "a handler of its unloading", [&] { module_unloading.emit(package); });
    const std::vector<SubsystemCollection*> collections = dynamic_collections();
    std::ranges::for_each(collections.rbegin(), collections.rend(),
                          [&](auto* collection) { collection->remove_from(package); });
    detail::Lifecycle::free_pending_destroy(*this);
    parts_->modules.erase(std::ranges::find_if(parts_->modules, is_named));
    parts_->exceptions.drop_kept_exception();
    parts_->tables.remove(package.name());
    parts_->classes.remove(package);
}

std::vector<SubsystemCollection*> Engine::dynamic_collections() {
    std::vector<SubsystemCollection*> collections{&collection()};
    if (editor_) collections.push_back(&editor_->collection());
    return collections;
}

std::vector<ModuleDefinition> Engine::modules() const {
    std::vector<ModuleDefinition> definitions;
    definitions.reserve(parts_->modules.size());
    for (const detail::LoadedModule& loaded : parts_->modules) definitions.push_back(loaded.definition);
    return definitions;
}

std::string Engine::default_level() const {
    std::string level;
    for (const detail::LoadedModule& loaded : parts_->modules) {
        if (!loaded.default_level.empty()) level = loaded.default_level;
    }
    return level;
}

}  // namespace sheaf
