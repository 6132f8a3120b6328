#include "authority/encode/removals.hpp"

#include <algorithm>
#include <set>

namespace sheaf::detail {
namespace {

/// Adds the retained objects that are not yet covered, by a removal of their own or of an outer.
void add_retained_removals(std::span<const RetainedObject* const> retained, std::vector<Removal>& out) {
    std::set<NetGuid> covered;
    for (const Removal& each : out) covered.insert(each.guid);
    for (const RetainedObject* each : retained) {
        const ObjectRecord& record = each->record;
        const bool goes_with_outer = covered.contains(each->outer);
        if (covered.contains(record.guid)) continue;
        if (!goes_with_outer) out.push_back({record.guid, each->ended_after, record.name.get(), each->is_hidden});
        if (goes_with_outer || !each->is_hidden) covered.insert(record.guid);
    }
    std::ranges::stable_sort(out, {}, &Removal::ended_after);
}

}  // namespace

void find_removals(const ActorRecord& actor, const RemovalQuery& query, std::vector<Removal>& out) {
    out.clear();
    const bool looks_at_all = query.with_defaults || !query.retained.empty();
    const auto first = looks_at_all
                           ? actor.tombstones().begin()
                           : std::ranges::upper_bound(actor.tombstones(), query.since, {}, &Tombstone::removed_at);
    for (const Tombstone& each : std::span(first, actor.tombstones().end())) {
        const bool is_due = each.removed_at > query.since || (each.name && query.with_defaults);
        if ((is_due && includes(each.audiences, query.audience)) || find_retained(query.retained, each.guid) != nullptr)
            out.push_back({each.guid, each.ended_after, each.name.get()});
    }
    for (const auto& [record, ended_after] : actor.pending_removals()) {
        if (!record->is_removed || record->outer->is_removed) continue;
        if (includes(record->audiences(), query.audience) || find_retained(query.retained, record->guid) != nullptr)
            out.push_back({record->guid, ended_after, record->name.get()});
    }
    if (!query.retained.empty()) add_retained_removals(query.retained, out);
}

}  // namespace sheaf::detail
