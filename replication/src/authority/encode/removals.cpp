#include "authority/encode/removals.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace sheaf::detail {
namespace {

/// Adds the retained objects that are not yet covered, by a removal of their own or of an outer.
void add_retained_removals(std::span<const RetainedObject* const> retained, std::vector<Removal>& out) {
    std::set<NetGuid> removed;
    for (const Removal& each : out) removed.insert(each.guid);
    const auto goes_with_outer = [&](const RetainedObject* each) {
        for (; each != nullptr && !removed.contains(each->outer); each = find_retained(retained, each->outer)) {
            const RetainedObject* outer = find_retained(retained, each->outer);
            if (outer != nullptr && !outer->is_hidden) return true;
        }
        return each != nullptr;
    };
    for (const RetainedObject* each : retained) {
        const ObjectRecord& record = each->record;
        if (!removed.contains(record.guid) && !goes_with_outer(each))
            out.push_back({record.guid, each->ended_before, record.name.get(), each->is_hidden});
    }
    std::ranges::stable_sort(out, {}, &Removal::ended_before);
}

/// An object may have left the actor several times, and may be back. Its creation then stands for its removals.
void drop_outdated_removals(const ActorRecord& actor, Roles roles, std::vector<Removal>& removals) {
    std::set<NetGuid> seen;
    for (Removal& each : removals | std::views::reverse) {
        const ObjectRecord* present = actor.find(each.guid);
        const bool is_back = present != nullptr && !present->is_removed && present->condition().admits(roles);
        if (is_back || !seen.insert(each.guid).second) each.guid = {};
    }
    std::erase_if(removals, [](const Removal& each) { return !each.guid; });
}

}  // namespace

void find_removals(const ActorRecord& actor, const PackageMap& package_map, const RemovalQuery& query,
                   std::vector<Removal>& out) {
    out.clear();
    // A client may never hear of the actor in which a moved object was destroyed, so the one that it left tells. But
    // the client would end all inside it as destroyed too, and some of that may have moved on.
    const auto any_lives = [&](std::span<const NetGuid> moved) {
        return std::ranges::any_of(moved, [&](NetGuid guid) { return package_map.find(guid) != nullptr; });
    };
    const bool looks_at_all = query.with_defaults || !query.retained.empty();
    const auto first = looks_at_all
                           ? actor.tombstones().begin()
                           : std::ranges::upper_bound(actor.tombstones(), query.since, {}, &Tombstone::removed_at);
    for (const Tombstone& each : std::span(first, actor.tombstones().end())) {
        const bool is_due = each.removed_at > query.since || (each.name && query.with_defaults);
        if ((is_due && each.condition.admits(query.roles)) || find_retained(query.retained, each.guid) != nullptr)
            out.push_back({each.guid, each.ended_before, each.name.get(), any_lives(each.moved)});
    }
    for (const auto& [record, ended_before, moved] : actor.pending_removals()) {
        if (!record->needs_tombstone()) continue;
        if (record->condition().admits(query.roles) || find_retained(query.retained, record->guid) != nullptr)
            out.push_back({record->guid, ended_before, record->name.get(), any_lives(moved)});
    }
    if (actor.inner && actor.inner->has_had_moves) drop_outdated_removals(actor, query.roles, out);
    if (!query.retained.empty()) add_retained_removals(query.retained, out);
}

}  // namespace sheaf::detail
