#include "simulation/object_names.hpp"

#include "simulation/schema.hpp"

#include <map>
#include <set>

namespace sheaf::detail::simulation {
namespace {

constexpr std::string_view unseen_prefix = "unseen ";

Object* find_labelled(const std::vector<ObjectNames::Entry>& entries, std::string_view label) {
    Object* last_of_kind = nullptr;
    for (const auto& [each, object] : entries) {
        if (each == label) return object;
        if (without_number(each) == without_number(label)) last_of_kind = object;
    }
    return last_of_kind;
}

}  // namespace

std::string_view without_number(std::string_view label) {
    return label.substr(0, label.rfind(" #"));
}

std::string with_holder_renamed(std::string label, const std::map<std::string, std::string>& names) {
    const std::size_t begin = label.starts_with(unseen_prefix) ? unseen_prefix.size() : 0;
    const std::size_t end = label.find("'s ", begin);
    const auto renamed = end != std::string::npos ? names.find(label.substr(begin, end - begin)) : names.end();
    if (renamed != names.end()) label.replace(begin, end - begin, renamed->second);
    return label;
}

ObjectNames::ObjectNames(const Engine& client, const Engine& server, const ActorHistory& history)
    : server_(server), history_(history) {
    std::vector<Object*> objects = live_objects(client);
    std::erase_if(objects, [](const Object* each) { return !each->is_replicated() || each->has_authority(); });
    held_ = label_all(objects, {});
}

std::vector<ObjectNames::Entry> ObjectNames::label_all(const std::vector<Object*>& objects,
                                                       std::string_view prefix) const {
    std::vector<Entry> entries;
    std::map<std::string, std::size_t> counts;
    for (Object* object : objects) {
        const Actor* actor = actor_around(*object);
        std::string holder = actor != nullptr ? history_.owner_of(actor->net_guid()) : std::string();
        holder = holder.substr(0, holder.find(name_suffix_mark));
        std::string label = object->type().class_name();
        if (!holder.empty())
            label = holder + "'s " + label;
        else if (actor != nullptr && actor->is_placed())
            label = actor == object ? actor->name() : actor->name() + "'s " + label;
        if (const std::size_t count = ++counts[label]; count > 1) label += " #" + std::to_string(count);
        entries.push_back({std::string(prefix) + label, object});
    }
    return entries;
}

const std::vector<ObjectNames::Entry>& ObjectNames::unseen() const {
    if (unseen_) return *unseen_;
    std::set<NetGuid> held_guids{NetGuid()};
    for (const Entry& each : held_) held_guids.insert(each.object->net_guid());
    std::vector<Object*> objects = live_objects(server_);
    // A client has the static objects from its level, even before it learns their GUIDs.
    std::erase_if(objects, [&](const Object* each) {
        return !each->is_replicated() || each->net_guid().is_static() || held_guids.contains(each->net_guid());
    });
    return unseen_.emplace(label_all(objects, unseen_prefix));
}

Object* ObjectNames::find(std::string_view label) const {
    return find_labelled(held_, label);
}

std::optional<AnchorPtr> ObjectNames::refer_to(std::string_view label) const {
    if (const Object* object = find(label)) return AnchorPtr::of(object);
    if (!label.starts_with(unseen_prefix)) return std::nullopt;
    const Object* original = find_labelled(unseen(), label);
    return original != nullptr ? std::optional(AnchorPtr::make(nullptr, original->net_guid())) : std::nullopt;
}

}  // namespace sheaf::detail::simulation
