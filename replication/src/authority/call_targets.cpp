#include "authority/call_targets.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {

const PartingObject* find_parting(std::span<const PartingObject* const> parting, NetGuid guid) {
    const auto found = std::ranges::lower_bound(
        parting, creation_order(guid), {}, [](const PartingObject* each) { return creation_order(each->record.guid); });
    return found != parting.end() && (*found)->record.guid == guid ? *found : nullptr;
}

std::shared_ptr<const PartingObject> PartingCopier::copy(const ObjectRecord& record) {
    std::shared_ptr<const PartingObject>& known = copies_[record.guid];
    if (known) return known;

    auto parting = std::make_shared<PartingObject>();
    parting->outer = record.outer != record.actor ? record.outer->guid : NetGuid{};
    parting->ended_after = package_map_.newest_dynamic_guid();
    parting->is_hidden = !record.has_departed;

    ObjectRecord& copy = parting->record;
    copy.layout = record.layout;
    copy.guid = record.guid;
    copy.changed_at.assign(record.changed_at.size(), unversioned);
    if (record.name) copy.name = std::make_unique<Export>(*record.name);
    const auto guid_of_target = [&](const AnchorPtr& target) { return package_map_.guid_for_reference(target); };
    copy.values = record.object != nullptr ? record.layout->capture(*record.object, guid_of_target) : record.values;
    return known = parting;
}

void CallTargets::add_call(const ObjectRecord& target, std::uint64_t sequence) {
    for (const ObjectRecord* record = &target; record->outer != nullptr; record = record->outer)
        last_calls_[record->guid] = sequence;
}

bool CallTargets::is_needed(NetGuid guid) const {
    const auto found = last_calls_.find(guid);
    return found != last_calls_.end() && found->second >= first_unacked_;
}

void CallTargets::forget_acked(std::uint64_t first_unacked, std::size_t unacked) {
    if (std::exchange(first_unacked_, first_unacked) == first_unacked) return;
    // Each call needs its target and that one's outers.
    constexpr std::size_t usual_depth = 4;
    std::erase_if(parting_, [&](const auto& entry) { return !is_needed(entry.first); });
    if (last_calls_.size() > 2 * usual_depth * unacked)
        std::erase_if(last_calls_, [&](const auto& entry) { return entry.second < first_unacked; });
}

void CallTargets::update(const ObjectRecord& record, Audience audience, PartingCopier& copier) {
    if (!is_needed(record.guid)) return;
    if (!record.has_departed && includes(record.audiences(), audience))
        parting_.erase(record.guid);
    else if (!parting_.contains(record.guid))
        parting_[record.guid] = copier.copy(record);
}

void CallTargets::update_all(const ActorRecord& actor, Audience audience, PartingCopier& copier) {
    for (const auto& [guid, sequence] : last_calls_) {
        if (const ObjectRecord* record = actor.find(guid)) update(*record, audience, copier);
    }
}

std::vector<const PartingObject*> CallTargets::parting() const {
    std::vector<const PartingObject*> objects;
    objects.reserve(parting_.size());
    for (const auto& [guid, each] : parting_) objects.push_back(each.get());
    std::ranges::sort(objects, {}, [](const PartingObject* each) { return creation_order(each->record.guid); });
    return objects;
}

}  // namespace sheaf::detail
