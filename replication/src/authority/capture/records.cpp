#include "authority/capture/records.hpp"

#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/world/connection.hpp>

#include <algorithm>
#include <utility>

namespace sheaf::detail {

const ObjectRecord* nearest_record(const Object* object) {
    while (object != nullptr && record_of(*object) == nullptr) object = object->outer();
    return object != nullptr ? record_of(*object) : nullptr;
}

const ObjectRecord* ActorRecord::find(NetGuid wanted) const {
    if (wanted == guid) return this;
    if (!inner) return nullptr;
    const auto after = std::ranges::upper_bound(inner->by_guid, wanted, {}, &ObjectRecord::guid);
    return after != inner->by_guid.begin() && (*std::prev(after))->guid == wanted ? *std::prev(after) : nullptr;
}

const ObjectRecord* ActorRecord::find_numbered(std::uint64_t wanted) const {
    const auto found =
        std::ranges::lower_bound(subobjects(), wanted, {}, [](const auto& each) { return each->number; });
    return found != subobjects().end() && (*found)->number == wanted ? found->get() : nullptr;
}

void ObjectRecord::unlist() {
    if (newer != nullptr) newer->older = older;
    if (newer != nullptr && newer != actor) newer->older_changed_at = older_changed_at;
    if (older != nullptr) older->newer = newer;
    newer = older = nullptr;
}

void ObjectRecord::list_as_newest() {
    const Version newest_so_far = std::exchange(actor->older_changed_at, last_change);
    if (newer == actor) return;
    unlist();
    older_changed_at = newest_so_far;
    newer = actor;
    older = std::exchange(actor->older, this);
    if (older != nullptr) older->newer = this;
}

Roles roles_of(const ActorRecord& record, const Connection& connection) {
    const Actor* actor = record.as_actor();
    if (actor == nullptr) return 0;
    Roles roles = ConnectionAccess::is_on_link(connection, actor->owning_connection()) ? owner_role : 0;
    const std::span<const std::string> groups = ActorAccess::groups(*actor);
    for (std::size_t kind = 0; kind < groups.size(); ++kind) {
        if (ConnectionAccess::is_any_in_group(connection, groups[kind])) roles |= group_role(kind);
    }
    return roles;
}

}  // namespace sheaf::detail
