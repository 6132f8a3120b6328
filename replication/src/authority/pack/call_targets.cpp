#include "authority/pack/call_targets.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {

void CallTargets::add_call(const ObjectRecord& target, std::optional<std::uint64_t> sequence, Roles roles) {
    add_need(target, {.calls_end = sequence ? *sequence + 1 : 0, .has_unreliable = !sequence, .seen_as = roles});
}

void CallTargets::reserve(const ObjectRecord& target, Roles roles) {
    add_need(target, {.is_reserved = true, .seen_as = roles});
}

void CallTargets::use_reserved(std::uint64_t sequence) {
    for (const NetGuid guid : std::exchange(reserved_, {})) {
        Need& need = needs_.at(guid);
        need.is_reserved = false;
        need.calls_end = sequence + 1;
    }
}

void CallTargets::add_need(const ObjectRecord& target, const Need& wanted) {
    for (const ObjectRecord* record = &target; record->outer != nullptr; record = record->outer) {
        Need& need = needs_[record->guid];
        // A copy that was retained for earlier calls is stale, and must not be sent in place of the object.
        if (!is_needed(need)) retained_.erase(record->guid);
        need.seen_as = wanted.seen_as;
        need.calls_end = std::max(need.calls_end, wanted.calls_end);
        if (wanted.has_unreliable && !std::exchange(need.has_unreliable, true)) unreliable_.push_back(record->guid);
        if (wanted.is_reserved && !std::exchange(need.is_reserved, true)) reserved_.push_back(record->guid);
    }
}

void CallTargets::forget_unreliable() {
    if (unreliable_.empty()) return;
    for (const NetGuid guid : std::exchange(unreliable_, {})) {
        Need& need = needs_.at(guid);
        need.has_unreliable = false;
        if (!is_needed(need)) needs_.erase(guid);
    }
    may_have_needless_retained_ = true;
}

void CallTargets::drop_needless_retained() {
    if (!std::exchange(may_have_needless_retained_, false)) return;
    std::erase_if(retained_, [&](const auto& entry) {
        const auto need = needs_.find(entry.first);
        return need == needs_.end() || !is_needed(need->second);
    });
}

void CallTargets::forget_acked(std::uint64_t first_unacked, std::size_t unacked) {
    if (std::exchange(first_unacked_, first_unacked) == first_unacked) return;
    // Pruning waits until most entries must be stale, given that each call needs its target and a few outers.
    constexpr std::size_t usual_depth = 4;
    may_have_needless_retained_ = true;
    if (needs_.size() > 2 * usual_depth * unacked + unreliable_.size())
        std::erase_if(needs_, [&](const auto& entry) { return !is_needed(entry.second); });
}

void CallTargets::update(const ObjectRecord& record, Roles roles, RetainedCopier& copier) {
    const auto need = needs_.find(record.guid);
    if (need == needs_.end() || !is_needed(need->second)) return;
    if (!record.is_removed && record.condition().admits(roles)) {
        need->second.seen_as = roles;
        retained_.erase(record.guid);
        // It may have new outers, if it has moved.
        add_need(record, Need(need->second));
    } else if (!retained_.contains(record.guid)) {
        retained_[record.guid] = copier.copy(record, need->second.seen_as);
    }
}

void CallTargets::update_all(const ActorRecord& actor, Roles roles, RetainedCopier& copier) {
    for (const auto& [guid, need] : needs_) {
        if (const ObjectRecord* record = actor.find(guid)) update(*record, roles, copier);
    }
}

bool CallTargets::has_retained() {
    drop_needless_retained();
    return !retained_.empty();
}

std::vector<std::shared_ptr<const RetainedObject>> CallTargets::share_retained() {
    drop_needless_retained();
    std::vector<std::shared_ptr<const RetainedObject>> objects;
    objects.reserve(retained_.size());
    for (const auto& [guid, each] : retained_) objects.push_back(each);
    return objects;
}

std::vector<const RetainedObject*> CallTargets::retained() {
    drop_needless_retained();
    std::vector<const RetainedObject*> objects;
    objects.reserve(retained_.size());
    for (const auto& [guid, each] : retained_) objects.push_back(each.get());
    return objects;
}

}  // namespace sheaf::detail
