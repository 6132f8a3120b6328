#include "authority/capture/package_map.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/object_events.hpp>

#include <utility>

namespace sheaf::detail {
namespace {

bool can_be_on_a_client(const Object& object) {
    return object.type().info().side != Side::server &&
           (object.outer() == nullptr || can_be_on_a_client(*object.outer()));
}

}  // namespace

NetGuid PackageMap::assign(const Object& object) {
    if (object.net_guid() && objects_.contains(object.net_guid().value)) return object.net_guid();
    if (object.outer() != nullptr) assign(*object.outer());

    const bool by_path = is_static(object);
    // A reload gives an object the GUID of the one that it replaces.
    const NetGuid guid = object.net_guid() ? object.net_guid() : NetGuid::make(++last_index_[by_path ? 1 : 0], by_path);
    NetView(object).set_guid(guid);
    object_events_of(object.engine()).changed.emit(object);
    objects_[guid.value] = const_cast<Object*>(&object);
    if (by_path) exports_[guid.value] = describe(object);
    return guid;
}

NetGuid PackageMap::guid_for_reference(const AnchorPtr& target) {
    const Object* object = target.object();
    if (object == nullptr) return {};
    if (object->net_guid() ? object->net_guid().is_static() : is_static(*object) && can_be_on_a_client(*object))
        assign(*object);
    if (object->net_guid().is_static()) referenced_.push_back(object->net_guid());
    return object->net_guid();
}

void PackageMap::take_referenced(FunctionRef<void(const Object&)> visit) {
    for (const NetGuid guid : referenced_) {
        if (const Object* object = find(guid)) visit(*object);
    }
    referenced_.clear();
}

void PackageMap::release(const Object& object) {
    const NetGuid guid = object.net_guid();
    if (objects_.erase(guid.value) > 0 && guid.is_static()) released_.push_back(guid);
}

void PackageMap::expire_released() {
    for (const NetGuid guid : std::exchange(released_, {})) {
        if (!objects_.contains(guid.value)) expired_.push_back(guid.value);
    }
}

void PackageMap::expire_inside(NetGuid level) {
    std::erase_if(released_, [&](NetGuid guid) {
        const Export* around = find_export(guid);
        while (around != nullptr && around->guid != level) around = find_export(around->outer);
        if (around != nullptr) expired_.push_back(guid.value);
        return around != nullptr;
    });
}

void PackageMap::forget_expired() {
    for (const std::uint64_t guid : std::exchange(expired_, {})) exports_.erase(guid);
}

Object* PackageMap::find(NetGuid guid) const {
    const auto entry = objects_.find(guid.value);
    return entry == objects_.end() ? nullptr : entry->second;
}

const Export* PackageMap::find_export(NetGuid guid) const {
    if (!guid.is_static()) return nullptr;
    const auto entry = exports_.find(guid.value);
    return entry == exports_.end() ? nullptr : &entry->second;
}

Export PackageMap::describe(const Object& object) {
    const auto* as_class = cast<Class>(&object);
    const Class& type = as_class != nullptr ? *as_class : object.type();
    Export entry{.guid = object.net_guid(), .name = object.name()};
    if (object.outer() != nullptr) entry.outer = object.outer()->net_guid();

    // The schema check guarantees that a client has the replicated classes. It may lack anything else.
    const bool comes_with_module = as_class != nullptr || NetView(object).is_class_default();
    entry.no_load = object.outer() != nullptr && !(comes_with_module && type.replicates());
    if (type.replicates()) entry.checksum = checksums_.of(type);
    return entry;
}

}  // namespace sheaf::detail
