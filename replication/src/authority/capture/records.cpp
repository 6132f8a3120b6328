#include "authority/capture/records.hpp"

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
    const auto found = std::ranges::lower_bound(subobjects(), creation_order(wanted), {},
                                                [](const auto& each) { return creation_order(each->guid); });
    return found != subobjects().end() && (*found)->guid == wanted ? found->get() : nullptr;
}

const ObjectRecord* ActorRecord::find_numbered(std::uint64_t wanted) const {
    // The subobjects that are not of the level come last, and were numbered in the order of their GUIDs.
    const auto number_of = [](const auto& each) { return each->number; };
    const auto dynamic =
        std::ranges::partition_point(subobjects(), [](const auto& each) { return each->guid.is_static(); });
    auto found = std::ranges::lower_bound(dynamic, subobjects().end(), wanted, {}, number_of);
    if (found == subobjects().end() || (*found)->number != wanted)
        found = std::ranges::find(subobjects(), wanted, number_of);
    return found != subobjects().end() ? found->get() : nullptr;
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

Audience audience_of(const ActorRecord& record, const Connection& connection) {
    const Actor* actor = record.as_actor();
    if (actor == nullptr) return 0;
    Audience audience = 0;
    if (actor->owning_connection() == &connection) audience |= owner_audience;
    if (connection.is_in_group(actor->group())) audience |= group_audience;
    return audience;
}

}  // namespace sheaf::detail
