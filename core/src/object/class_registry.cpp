#include "object/class_registry.hpp"

#include "base/raise.hpp"
#include "base/same_type.hpp"
#include "object/class_checks.hpp"
#include "smoothing/marks.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>

namespace sheaf::detail {

Package& ClassRegistry::add(std::string_view package_name, std::span<const ClassRecipe> recipes,
                            FunctionRef<void()> before_default_objects) {
    const std::size_t first = classes_.size();
    try {
        for (const ClassRecipe& recipe : recipes) describe(recipe, recipes);
        for (const Class* type : std::span(classes_).subspan(first)) {
            check_dependencies(*type);
            check_commands(*type);
            check_predicted_is_stepped(*type, classes_);
        }
    } catch (...) {
        for (const Class* type : std::span(classes_).subspan(first)) {
            by_id_.erase(type->recipe_.key.id);
            delete type;
        }
        classes_.resize(first);
        throw;
    }

    const std::vector<Class*> added(classes_.begin() + static_cast<std::ptrdiff_t>(first), classes_.end());
    Package& package = attach(package_name, added);
    try {
        before_default_objects();
        for (Class* type : added) create_default_object(*type);
    } catch (...) {
        remove(package);
        throw;
    }
    return package;
}

void ClassRegistry::remove(Package& package) {
    const auto is_its_class = [&](const Class* type) { return type->outer() == &package; };
    std::erase_if(by_id_, [&](const auto& entry) { return is_its_class(entry.second); });
    std::erase_if(omitted_members_, [&](const auto& entry) { return is_its_class(entry.first); });
    std::erase_if(classes_, is_its_class);
    std::erase(packages_, &package);
    Lifecycle::free_package(package);
}

const Class* ClassRegistry::find(std::uint64_t id) const {
    const auto entry = by_id_.find(id);
    return entry == by_id_.end() ? nullptr : entry->second;
}

const Class& ClassRegistry::get(const ClassKey& key) const {
    const Class* found = find(key.id);
    if (found == nullptr) raise("the class {} is in no loaded module; add it to one", key.name);
    if (!found->derives_from(key)) raise("a loaded module has another class that is named {}", key.name);
    return *found;
}

Package* ClassRegistry::find_package(std::string_view name) const {
    const auto package = std::ranges::find_if(packages_, [&](const Package* each) { return each->name() == name; });
    return package == packages_.end() ? nullptr : *package;
}

void ClassRegistry::describe(const ClassRecipe& recipe, std::span<const ClassRecipe> siblings) {
    if (const Class* existing = find(recipe.key.id)) {
        if (existing->outer() != nullptr) {
            raise("{}: the module {} already has a class of that name", recipe.key.name, existing->outer()->name());
        }
        if (!is_same_type(*existing->recipe_.cpp_type, *recipe.cpp_type))
            raise("{}: two classes have that name", recipe.key.name);
        return;
    }

    auto type = std::make_unique<Class>();
    if (recipe.key.depth > 0) {
        if (recipe.parent.id == recipe.key.id) raise("{}: it has the same name as its parent", recipe.key.name);
        for (const ClassRecipe& sibling : siblings) {
            if (sibling.key.id == recipe.parent.id && find(sibling.key.id) == nullptr) describe(sibling, siblings);
        }
        type->parent_ = find(recipe.parent.id);
        if (type->parent_ == nullptr) {
            raise("{}: its parent {} is in no loaded module; add it", recipe.key.name, recipe.parent.name);
        }
        type->info_ = type->parent_->info_;
        type->ancestors_ = type->parent_->ancestors_;
    }
    type->info_.engine = &engine_;
    type->recipe_ = recipe;
    type->ancestors_.push_back(recipe.key.id);
    type->info_.name = recipe.key.name;
    type->info_.former_names.clear();
    type->info_.abstract = recipe.has_pure_virtuals || recipe.key.id == Engine::class_key.id;
    if (recipe.describe != nullptr) recipe.describe(type->info_);
    if (recipe.construct == nullptr && !type->info_.abstract) {
        raise("{}: it needs a default constructor, and its parent's must not be private; or make it abstract()",
              recipe.key.name);
    }
    finish_description(type->info_, type->derives_from<Actor>());
    const NetMode excluded = type->info_.side == Side::server ? NetMode::client : NetMode::dedicated_server;
    type->can_exist_here_ = type->info_.side == Side::both || engine_.net_mode() != excluded;

    by_id_[recipe.key.id] = type.get();
    classes_.push_back(type.release());
}

void ClassRegistry::check_dependencies(const Class& type) const {
    const auto require = [&](const ClassKey& key, std::string_view role) -> const Class& {
        const Class* found = find(key.id);
        if (found == nullptr) raise("{}: its {} {} is in no loaded module; add it", type.class_name(), role, key.name);
        return *found;
    };
    if (type.parent_ == nullptr) return;
    const ClassInfo& info = type.info_;
    const ClassInfo& inherited = type.parent_->info_;

    if (info.within) {
        const Class& outer = require(*info.within, "required outer");
        if (inherited.within && !outer.derives_from(*inherited.within)) {
            raise("{}: it must live within {}, which {} is not", info.name, inherited.within->name, info.within->name);
        }
    }
    for (std::size_t i = 0; i < info.default_subobjects.size(); ++i) {
        const DefaultSubobject& subobject = info.default_subobjects[i];
        const Class& subobject_class = require(subobject.type, "default subobject's class");
        if (i < inherited.default_subobjects.size() &&
            !subobject_class.derives_from(inherited.default_subobjects[i].type)) {
            raise("{}.{}: {} does not derive from {}, which it replaces", info.name, subobject.name,
                  subobject.type.name, inherited.default_subobjects[i].type.name);
        }
    }
}

void ClassRegistry::check_commands(const Class& type) const {
    const auto own_commands = [](const Class& each) {
        return std::span(each.info_.commands)
            .subspan(each.parent_ != nullptr ? each.parent_->info_.commands.size() : 0);
    };
    for (const Command& command : own_commands(type)) {
        for (const Class* other : classes_) {
            if (other == &type) break;
            if (std::ranges::count(own_commands(*other), command.name, &Command::name) > 0)
                raise("{}.{}: {} already has a command of that name", type.class_name(), command.name,
                      other->class_name());
        }
    }
}

void ClassRegistry::create_default_object(Class& type) {
    std::vector<std::ptrdiff_t> omitted = omitted_members_[type.parent_ != nullptr ? type.parent_ : &type];
    if (type.recipe_.construct != nullptr) {
        SlotRecorder recorder;
        type.default_object_ = &Lifecycle::create_default(type);
        omitted = check_members_are_listed(*type.default_object_, recorder.slots, omitted);
    }
    omitted_members_[&type] = std::move(omitted);
}

Package& ClassRegistry::attach(std::string_view package_name, std::span<Class* const> classes) {
    Package* package = find_package(package_name);
    if (package == nullptr) {
        package = packages_.emplace_back(new Package());
        Lifecycle::attach(*package, *find(Package::class_key.id), nullptr, package_name);
    }
    for (Class* type : classes) Lifecycle::attach(*type, *find(Class::class_key.id), package, type->class_name());
    return *package;
}

}  // namespace sheaf::detail
