#include "content/name_resolver.hpp"

#include "content/nearest_name.hpp"

#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/level.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

std::string_view take_path_step(std::string_view& path) {
    const std::string_view step = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(path.size(), step.size() + 1));
    return step;
}

}  // namespace

NameResolver NameResolver::for_checked(const Engine& engine, const Level* level) {
    NameResolver resolver(engine);
    resolver.level_ = level;
    resolver.checked_ = true;
    return resolver;
}

std::vector<std::string> NameResolver::class_names(const ClassKey& base, bool concrete_only) const {
    std::vector<std::string> names;
    for (const Class* type : engine_.derived_classes(engine_.class_of<Object>())) {
        if (type->derives_from(base) && !(concrete_only && type->is_abstract())) names.push_back(type->class_name());
    }
    return names;
}

const Class& NameResolver::any_class(const FileNode& name, std::string_view class_name, const ClassKey& base,
                                     bool concrete_only) const {
    const Class* type = engine_.find_class(class_name);
    if (type != nullptr && type->derives_from(base) && !(concrete_only && type->is_abstract())) return *type;

    if (type == nullptr) {
        refuse(name.line, "no loaded module has the class {}{}", excerpt(class_name),
               suggestion(class_name, class_names(base, concrete_only)));
    }
    if (!type->derives_from(base)) {
        refuse(name.line, "{} does not derive from {}{}", class_name, base.name,
               suggestion(class_name, class_names(base, concrete_only)));
    }
    refuse(name.line, "{} is abstract{}", class_name, suggestion(class_name, class_names(type->recipe().key, true)));
}

const Class& NameResolver::concrete_class(const FileNode& name, const ClassKey& base) const {
    return any_class(name, name.text, base, true);
}

std::string NameResolver::soft_class(const FileNode& name, const ClassKey& base) {
    std::string_view class_name = name.text;
    const std::string_view package = class_name.find('/') == std::string_view::npos ? "" : take_path_step(class_name);
    if (checked_) return std::string(class_name);

    if (class_name.empty() || engine_.find_class(class_name) != nullptr || engine_.find_package(package) != nullptr) {
        return any_class(name, class_name, base, false).class_name();
    }
    if (package.empty()) {
        const std::vector<std::string> loaded = class_names(base, false);
        if (std::ranges::any_of(loaded, [&](const std::string& each) { return is_near_miss(class_name, each); })) {
            refuse(name.line, "no loaded module has the class {} (to wait for one, write \"MODULE/{}\"){}",
                   excerpt(class_name), class_name, suggestion(class_name, loaded));
        }
        warnings.emplace_back(
            name.line,
            fmt::format("no loaded module has the class {}, so this waits for one that does", excerpt(class_name)));
    }
    return std::string(class_name);
}

const Object* NameResolver::target(const FileNode& name, const ClassKey& wanted) const {
    if (name.text.empty()) return nullptr;
    if (wanted.id == Class::class_key.id) {
        return checked_ ? engine_.find_class(name.text) : &any_class(name, name.text, Object::class_key, false);
    }
    if (!checked_) {
        check_declared(name, wanted);
        return nullptr;
    }
    std::string_view path = name.text;
    const Object* object = level_ == nullptr ? nullptr : level_->find_placed(take_path_step(path));
    while (object != nullptr && !path.empty()) object = object->find_inner(take_path_step(path));
    return object;
}

void NameResolver::check_declared(const FileNode& name, const ClassKey& wanted) const {
    const auto hint = [&] {
        std::vector<std::string> fitting;
        for (const auto& [actor, type] : declared_) {
            if (type->derives_from(wanted)) fitting.push_back(actor);
            for (const DefaultSubobject& inner : type->info().default_subobjects) {
                if (default_subobject_class(*type, inner.name)->derives_from(wanted))
                    fitting.push_back(actor + "/" + inner.name);
            }
        }
        return suggestion(name.text, fitting);
    };
    std::string_view path = name.text;
    const auto actor = declared_.find(take_path_step(path));
    const Class* type = actor == declared_.end() ? nullptr : actor->second;
    while (type != nullptr && !path.empty()) type = default_subobject_class(*type, take_path_step(path));

    if (type == nullptr || name.text.ends_with('/'))
        refuse(name.line, "this file places nothing named {}{}", excerpt(name.text), hint());
    if (!type->derives_from(wanted)) {
        refuse(name.line, "{} is of class {}, not {}{}", excerpt(name.text), type->class_name(), wanted.name, hint());
    }
}

const Class* default_subobject_class(const Class& type, std::string_view name) {
    const std::vector<DefaultSubobject>& subobjects = type.info().default_subobjects;
    const auto entry = std::ranges::find(subobjects, name, &DefaultSubobject::name);
    return entry == subobjects.end() ? nullptr : type.engine().find_class(entry->type.name);
}

}  // namespace sheaf::detail
