#include "proxy/apply/guid_table.hpp"

#include "values/object_lookup.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

bool is_in_open_actor(const Object* object) {
    return object != nullptr && object->is_replicated() && NetView(channel_head_of(*object)).record() != nullptr;
}

}  // namespace

void GuidTable::sweep() {
    // Drops the targets that never arrived, and that nothing refers to any more.
    std::erase_if(entries_, [](const auto& each) {
        const Entry& entry = each.second;
        return !entry.name && entry.anchor.object() == nullptr && entry.anchor.get()->users == 1;
    });
    const std::size_t size = entries_.size();
    is_overfull_ = size > max_entries_;
    // Sweeps stay far enough apart to cost little, even just below the limit.
    sweep_at_size_ = std::max(sweep_at_size_, size + std::min(size, max_entries_ / 4) + 1);
    sweep_at_size_ = std::min(sweep_at_size_, std::max(size, max_entries_) + max_entries_ / 4 + 1);
}

GuidTable::Entry& GuidTable::entry_for(NetGuid guid) {
    if (entries_.size() >= sweep_at_size_ && !is_overfull_) sweep();
    const auto [entry, is_new] = entries_.try_emplace(guid.value);
    if (is_new) entry->second.anchor = AnchorPtr::make(nullptr, guid);
    return entry->second;
}

Result<> GuidTable::add_export(const Export& entry) {
    if (is_overfull_) return Error{"it exported too many names"};
    Entry& known = entry_for(entry.guid);
    if (known.name && *known.name != entry)
        return Error{"it exported " + entry.name + " under the GUID of " + known.name->name};
    known.name = entry;
    if (Result<> status = resolve(entry); !status) return status;
    const bool is_package = !entry.outer;
    if (find(entry.guid) != nullptr || entry.no_load || is_package) return {};
    return Error{"this client lacks " + describe(entry.guid)};
}

Result<> GuidTable::resolve(const Export& entry) {
    if (find(entry.guid) != nullptr) return {};
    const Object* outer = find(entry.outer);
    Object* object = outer != nullptr ? find_by_stable_name(*outer, entry.name) : nullptr;
    if (!entry.outer) object = engine_.find_package(entry.name);
    if (object == nullptr || object->is_destroying() || !is_static(*object)) return {};
    const bool came_with_module =
        object->is_a<Package>() || object->is_a<Class>() || NetView(*object).is_class_default();
    if (object->net_guid() && !came_with_module) return {};
    if (Result<> status = check(entry, *object); !status) return status;
    if (object->net_guid())
        add_alias(entry.guid, *object);
    else
        bind(entry.guid, *object);
    return {};
}

void GuidTable::add_alias(NetGuid guid, Object& object) {
    const AnchorPtr anchor = entry_for(object.net_guid()).anchor;
    entry_for(guid).anchor = anchor;
    anchor.get()->guid = std::max(guid, object.net_guid());
    NetView(object).set_guid(anchor.get()->guid);
}

Result<> GuidTable::check(const Export& entry, const Object& object) {
    if (!entry.checksum) return {};
    const auto* as_class = cast<Class>(&object);
    const Class& type = as_class != nullptr ? *as_class : object.type();
    if (checksums_.of(type) == *entry.checksum) return {};
    return Error{"checksum mismatch: the class of " + object.path() + ", " + type.class_name() +
                 " here, differs on the server"};
}

void GuidTable::retry_exports() {
    std::vector<Export> waiting;
    for (const auto& [guid, entry] : entries_) {
        if (entry.name && entry.anchor.object() == nullptr) waiting.push_back(*entry.name);
    }
    // Outers have the lower GUIDs. One that fails its check stays unresolved, and is named if a bunch needs it.
    std::ranges::sort(waiting, {}, &Export::guid);
    for (const Export& entry : waiting) static_cast<void>(resolve(entry));
}

const Export* GuidTable::find_export(NetGuid guid) const {
    const auto entry = entries_.find(guid.value);
    if (entry == entries_.end()) return nullptr;
    const std::optional<Export>& name = entry->second.name;
    return name ? &*name : nullptr;
}

Object* GuidTable::find(NetGuid guid) const {
    const auto entry = entries_.find(guid.value);
    return entry == entries_.end() ? nullptr : entry->second.anchor.object();
}

AnchorPtr GuidTable::target(NetGuid guid) {
    const bool is_past = find(guid) == nullptr && is_of_past_world(guid);
    if (is_past && guid.is_static()) return AnchorPtr::make_gone();
    AnchorPtr anchor = is_overfull_ ? former_target(guid) : entry_for(guid).anchor;
    if (is_past) anchor.get()->gone = true;
    return anchor;
}

AnchorPtr GuidTable::former_target(NetGuid guid) const {
    const auto entry = entries_.find(guid.value);
    return entry == entries_.end() ? AnchorPtr::make_gone() : entry->second.anchor;
}

ObjectName GuidTable::name_for_server(const AnchorPtr& target) {
    const Object* object = target.object();
    ObjectName name{guid_of(target)};
    if (name.base || object == nullptr) return name;
    // A spawned actor's default subobject has no GUID here until it is first visible.
    const bool is_default_subobject = object->is_replicated() && NetView(*object).has_stable_name();
    if (!is_default_subobject && !is_static(*object)) return name;
    for (; object != nullptr && !object->net_guid(); object = object->outer()) name.path.push_back(object->name());
    std::ranges::reverse(name.path);
    if (object != nullptr) name.base = object->net_guid();
    return name;
}

void GuidTable::bind(NetGuid guid, Object& object) {
    Entry& entry = entry_for(guid);
    entry.may_return = false;
    NetView(object).set_guid(guid);
    Anchor& anchor = *entry.anchor.get();
    anchor.gone = false;
    if (std::exchange(anchor.object, &object) == nullptr && anchor.users > 1) changes_.push_back({guid, true});
}

void GuidTable::expect_return(NetGuid guid, bool may_return) {
    if (const auto entry = entries_.find(guid.value); entry != entries_.end()) entry->second.may_return = may_return;
}

void GuidTable::expect_return_of_all(const Object& object, bool (*lives)(const Object&)) {
    expect_return(object.net_guid());
    for_each_inner(object, [&](const Object& inner) {
        if (lives == nullptr || lives(inner)) expect_return_of_all(inner, lives);
    });
}

void GuidTable::unbind(const Object& object) {
    const auto entry = entries_.find(object.net_guid().value);
    if (entry == entries_.end() || entry->second.anchor.object() != &object) return;
    Anchor& anchor = *entry->second.anchor.get();
    anchor.object = nullptr;
    anchor.gone = !entry->second.may_return;
    if (anchor.users > 1) changes_.push_back({object.net_guid(), false});
    if (anchor.gone || (anchor.users == 1 && !entry->second.name)) entries_.erase(entry);
}

bool GuidTable::is_of_past_world(NetGuid guid) const {
    if (!guid.is_static()) return guid < world_.first_spawned;
    for (std::size_t depth = 0; guid && depth < max_export_depth; ++depth) {
        if (guid == last_world_.level || guid == last_world_.world) return true;
        const Export* name = find_export(guid);
        // A module's objects outlive the world. Those are always named, and a hidden placed actor is not.
        if (name == nullptr) return guid < std::min(world_.world, world_.level) && find(guid) == nullptr;
        guid = name->outer;
    }
    return false;
}

void GuidTable::forget_worlds_before(const WorldGuids& next, const WorldGuids& old) {
    world_ = next;
    last_world_ = old;
    std::vector<std::uint64_t> past;
    for (auto& [guid, entry] : entries_) {
        // What is hidden in an actor that outlives the world, such as a default subobject, may still return.
        if (!is_in_open_actor(entry.anchor.object())) entry.may_return = false;
        if (entry.anchor.object() == nullptr && is_of_past_world({guid})) past.push_back(guid);
    }
    for (const std::uint64_t guid : past) {
        Anchor& anchor = *entries_.at(guid).anchor.get();
        anchor.gone = true;
        if (NetGuid{guid}.is_static() || anchor.users == 1) entries_.erase(guid);
    }
}

void GuidTable::forget_levels(const std::set<NetGuid>& levels) {
    std::vector<std::uint64_t> inside;
    for (const auto& [guid, entry] : entries_) {
        NetGuid around{guid};
        for (std::size_t depth = 0; around && !levels.contains(around) && depth < max_export_depth; ++depth) {
            const Export* name = find_export(around);
            around = name != nullptr ? name->outer : NetGuid{};
        }
        if (levels.contains(around) && entry.anchor.object() == nullptr) inside.push_back(guid);
    }
    for (const std::uint64_t guid : inside) entries_.extract(guid).mapped().anchor.get()->gone = true;
}

void GuidTable::release_all() {
    for (const auto& [guid, entry] : entries_) {
        if (const Object* object = entry.anchor.object()) NetView(*object).adopt_anchor(entry.anchor);
    }
}

}  // namespace sheaf::detail
