#include "authority/call_targets.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {

const PartingObject* find_parting(std::span<const PartingObject* const> parting, NetGuid guid) {
    const auto found = std::ranges::lower_bound(
        parting, creation_order(guid), {}, [](const PartingObject* each) { return creation_order(each->record.guid); });
    return found != parting.end() && (*found)->record.guid == guid ? *found : nullptr;
}

std::shared_ptr<const PartingObject> PartingCopier::copy(const ObjectRecord& record, Audience audience) {
    std::shared_ptr<const PartingObject>& known = copies_[{record.guid, audience}];
    if (known) return known;

    auto parting = std::make_shared<PartingObject>();
    parting->outer = record.outer != record.actor ? record.outer->guid : NetGuid{};
    parting->ended_after = package_map_.newest_dynamic_guid();
    parting->is_hidden = !record.has_departed;
    parting->serial = ++last_serial_;

    ObjectRecord& copy = parting->record;
    copy.layout = record.layout;
    copy.guid = record.guid;
    copy.changed_at.assign(record.changed_at.size(), unversioned);
    if (record.name) copy.name = std::make_unique<Export>(*record.name);
    const auto guid_of_target = [&](const AnchorPtr& target) { return package_map_.guid_for_reference(target); };
    copy.values = record.object != nullptr ? record.layout->capture(*record.object, guid_of_target) : record.values;
    // A later change of audience must reveal nothing of an object that the client no longer sees.
    const ClassLayout& layout = *record.layout;
    for (std::size_t index = 0; index < layout.properties.size(); ++index) {
        const Property& property = layout.properties[index];
        if (includes(audiences_of(property.visibility), audience)) continue;
        if (property.kind == PropertyKind::number)
            std::ranges::copy(layout.lanes(layout.defaults, index), layout.lanes(copy.values, index).begin());
        else if (property.kind == PropertyKind::blob)
            layout.blob(copy.values, index) = layout.blob(layout.defaults, index);
        else
            layout.container(copy.values, index) = {};
    }
    return known = parting;
}

void CallTargets::add_call(const ObjectRecord& target, std::optional<std::uint64_t> sequence, Audience audience) {
    for (const ObjectRecord* record = &target; record->outer != nullptr; record = record->outer) {
        Need& need = needs_[record->guid];
        // A copy that earlier calls have left behind must not stand in for the object.
        if (!is_needed(need)) parting_.erase(record->guid);
        need.seen_as = audience;
        if (sequence)
            need.calls_end = *sequence + 1;
        else if (!std::exchange(need.has_unreliable, true))
            unreliable_.push_back(record->guid);
    }
}

void CallTargets::forget_unreliable() {
    if (unreliable_.empty()) return;
    for (const NetGuid guid : std::exchange(unreliable_, {})) {
        Need& need = needs_.at(guid);
        need.has_unreliable = false;
        if (!is_needed(need)) needs_.erase(guid);
    }
    may_have_needless_parting_ = true;
}

void CallTargets::drop_needless_parting() {
    if (!std::exchange(may_have_needless_parting_, false)) return;
    std::erase_if(parting_, [&](const auto& entry) {
        const auto need = needs_.find(entry.first);
        return need == needs_.end() || !is_needed(need->second);
    });
}

void CallTargets::forget_acked(std::uint64_t first_unacked, std::size_t unacked) {
    if (std::exchange(first_unacked_, first_unacked) == first_unacked) return;
    // Each call needs its target and that one's outers.
    constexpr std::size_t usual_depth = 4;
    may_have_needless_parting_ = true;
    if (needs_.size() > 2 * usual_depth * unacked + unreliable_.size())
        std::erase_if(needs_, [&](const auto& entry) { return !is_needed(entry.second); });
}

void CallTargets::update(const ObjectRecord& record, Audience audience, PartingCopier& copier) {
    const auto need = needs_.find(record.guid);
    if (need == needs_.end() || !is_needed(need->second)) return;
    if (!record.has_departed && includes(record.audiences(), audience)) {
        need->second.seen_as = audience;
        parting_.erase(record.guid);
    } else if (!parting_.contains(record.guid)) {
        parting_[record.guid] = copier.copy(record, need->second.seen_as);
    }
}

void CallTargets::update_all(const ActorRecord& actor, Audience audience, PartingCopier& copier) {
    for (const auto& [guid, need] : needs_) {
        if (const ObjectRecord* record = actor.find(guid)) update(*record, audience, copier);
    }
}

bool CallTargets::has_parting() {
    drop_needless_parting();
    return !parting_.empty();
}

std::vector<const PartingObject*> CallTargets::parting() {
    drop_needless_parting();
    std::vector<const PartingObject*> objects;
    objects.reserve(parting_.size());
    for (const auto& [guid, each] : parting_) objects.push_back(each.get());
    std::ranges::sort(objects, {}, [](const PartingObject* each) { return creation_order(each->record.guid); });
    return objects;
}

}  // namespace sheaf::detail
