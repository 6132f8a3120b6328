#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>

#include <algorithm>

namespace sheaf {
namespace {

/// The first object in or under `object` that needs a class of `package` and would not go with it.
const Object* find_dependent(const Object& object, const Package& package) {
    const bool goes_with_package = object.outer() == &package && detail::state_of(object).is_default;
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
    Package& package = parts_->classes.add(definition.name, builder.recipes_);
    parts_->modules.push_back({definition, builder.default_level_});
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
