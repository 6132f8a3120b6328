#include "authority/capture/records.hpp"

#include <sheaf/core/world/connection.hpp>

#include <algorithm>

namespace sheaf::detail {

const ObjectRecord* nearest_record(const Object* object) {
    while (object != nullptr && record_of(*object) == nullptr) object = object->outer();
    return object != nullptr ? record_of(*object) : nullptr;
}

const ObjectRecord* ActorRecord::find(NetGuid wanted) const {
    if (wanted == guid) return this;
    const auto found = std::ranges::lower_bound(subobjects, creation_order(wanted), {},
                                                [](const auto& each) { return creation_order(each->guid); });
    return found != subobjects.end() && (*found)->guid == wanted ? found->get() : nullptr;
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
