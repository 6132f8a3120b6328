#include "authority/capture/retained_object.hpp"

#include <algorithm>

namespace sheaf::detail {

const RetainedObject* find_retained(std::span<const RetainedObject* const> retained, NetGuid guid) {
    const auto found =
        std::ranges::lower_bound(retained, guid, {}, [](const RetainedObject* each) { return each->record.guid; });
    return found != retained.end() && (*found)->record.guid == guid ? *found : nullptr;
}

std::shared_ptr<const RetainedObject> RetainedCopier::copy(const ObjectRecord& record, Roles roles) {
    std::shared_ptr<const RetainedObject>& known = copies_[{record.guid, roles}];
    if (known) return known;

    auto retained = std::make_shared<RetainedObject>();
    retained->outer = record.outer != record.actor ? record.outer->guid : NetGuid{};
    retained->ended_before = record.actor->inner->next_number;
    retained->is_hidden = !record.is_removed || record.has_moved;
    retained->serial = ++last_serial_;

    ObjectRecord& copy = retained->record;
    copy.layout = record.layout;
    copy.guid = record.guid;
    copy.number = record.number;
    copy.has_moved_in = record.has_moved_in;

    if (record.name) copy.name = std::make_unique<Export>(*record.name);
    const auto guid_of_target = [&](const AnchorPtr& target) { return package_map_.guid_for_reference(target); };
    copy.values = record.object != nullptr ? record.layout->capture(*record.object, guid_of_target) : record.values;
    // A later change of audience must reveal nothing of an object that the client no longer sees.
    const ClassLayout& layout = *record.layout;
    for (std::size_t index = 0; index < layout.properties.size(); ++index) {
        copy.values.changed_at()[index] = unversioned;
        if (!layout[index].condition.admits(roles)) copy.values.set_from(layout[index], layout.defaults());
    }
    return known = retained;
}

}  // namespace sheaf::detail
