#include "content/settings.hpp"

#include "content/nearest_name.hpp"
#include "content/node_reader.hpp"

#include <sheaf/core/world/actor.hpp>

#include <algorithm>
#include <set>
#include <tuple>

namespace sheaf::detail {
namespace {

std::vector<std::string> settable_names(const ClassInfo& info) {
    std::vector<std::string> names;
    names.reserve(info.properties.size() + info.fields.size() + info.default_subobjects.size());
    for (const Property& property : info.properties) names.push_back(property.name);
    for (const Property& field : info.fields) names.push_back(field.name);
    for (const DefaultSubobject& subobject : info.default_subobjects) names.push_back(subobject.name);
    return names;
}

/// A member may share its name with a default subobject; a table is then for the subobject.
const Class* subobject_set_by(const FileNode& item, const Class& type) {
    return item.kind == FileNode::Kind::table ? default_subobject_class(type, item.key) : nullptr;
}

/// TOML itself refuses a repeated key in a table, but not in a list of pairs.
void check_map_keys(const FileNode& map, std::string_view member) {
    if (map.kind != FileNode::Kind::list) return;
    std::set<std::tuple<std::int64_t, double, std::string_view>> keys;
    for (const FileNode& pair : map.items) {
        const FileNode& key = pair.items.front();
        if (key.kind < FileNode::Kind::list && !keys.emplace(key.integer, key.real, key.text).second) {
            refuse(key.line, "{}: {} is a key twice", member, key.description());
        }
    }
}

}  // namespace

Settings::Settings(const FileNode& table, std::initializer_list<std::string_view> own_keys, const Class& type,
                   NameResolver& names) {
    std::vector<FileNode>& items = values_.items;
    for (const FileNode& item : table.items) {
        if (item.key == "properties" && item.kind == FileNode::Kind::table)
            items.insert(items.end(), item.items.begin(), item.items.end());
        else if (std::ranges::find(own_keys, item.key) == own_keys.end())
            items.push_back(item);
    }
    std::ranges::sort(items, {}, [](const FileNode& item) { return std::tie(item.key, item.line); });
    if (const auto twice = std::ranges::adjacent_find(items, {}, &FileNode::key); twice != items.end()) {
        refuse(twice[1].line, "{} is already set at line {}", excerpt(twice->key), twice->line);
    }
    check(values_, type, "", names);
}

void Settings::check(const FileNode& table, const Class& type, const std::string& prefix, NameResolver& names) {
    for (const FileNode& item : table.items) {
        if (const Class* subobject = subobject_set_by(item, type)) {
            check(item, *subobject, prefix + item.key + ".", names);
            continue;
        }
        const Property* property = type.info().find_member(item.key);
        if (property == nullptr && default_subobject_class(type, item.key) != nullptr) {
            refuse(item.line, "{}.{}: expected a table of that subobject's values, found {}", type.class_name(),
                   item.key, item.description());
        }
        if (property == nullptr) {
            refuse(item.line, "{} has no property or field {}{}", type.class_name(), excerpt(item.key),
                   suggestion(item.key, settable_names(type.info())));
        }
        const std::string member = type.class_name() + "." + item.key;
        NodeReader in(item, property->format, names);
        read_and_discard(*property, in);
        in.finish(member);
        if (!in.choices().empty()) choices_[prefix + item.key] = in.choices();
        if (property->kind == PropertyKind::map) check_map_keys(item, member);
        canonical_ += fmt::format("    {}{} = {}\n", prefix, item.key, in.canonical());
    }
}

void Settings::apply(Object& object, const Level* level) const {
    NameResolver names = NameResolver::for_checked(object.engine(), level);
    apply(values_, object, "", names);
}

void Settings::apply(const FileNode& table, Object& object, const std::string& prefix, NameResolver& names) const {
    for (const FileNode& item : table.items) {
        if (subobject_set_by(item, object.type()) != nullptr) {
            if (Object* subobject = object.find_inner(item.key))
                apply(item, *subobject, prefix + item.key + ".", names);
            continue;
        }
        const Property* property = object.type().info().find_member(item.key);
        if (property == nullptr) continue;
        const auto choices = choices_.find(prefix + item.key);
        NodeReader in(item, property->format, names,
                      choices == choices_.end() ? std::span<const std::size_t>() : choices->second);
        // Setting the property alone would not make the actor inherit its owner's connection and group.
        if (auto* actor = cast<Actor>(&object); actor != nullptr && item.key == "owner")
            actor->set_owner(cast<Actor>(in.reference().object()));
        else
            property->assign(object, in);
    }
}

}  // namespace sheaf::detail
