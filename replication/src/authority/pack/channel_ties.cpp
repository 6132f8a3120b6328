#include "authority/pack/channel_ties.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {

void ChannelTies::add(std::span<const ActorRecord* const> actors, Version version) {
    TiedSet* largest = nullptr;
    for (const ActorRecord* actor : actors) {
        TiedSet* set = find(*actor);
        if (set != nullptr && (largest == nullptr || set->members.size() > largest->members.size())) largest = set;
    }
    TiedSet& merged = largest != nullptr ? *largest : sets_.emplace_back();
    for (const ActorRecord* actor : actors) {
        if (TiedSet* other = find(*actor); other != nullptr && other != &merged) {
            for (const auto& [guid, member] : other->members) set_by_guid_[guid] = &merged;
            merged.members.merge(other->members);
        }
        merged.members.try_emplace(actor->guid, Member{actor, version}).first->second.last = version;
        set_by_guid_[actor->guid] = &merged;
    }
}

void ChannelTies::start_send(FunctionRef<std::optional<Version>(const Member&)> oldest_unacked) {
    for (TiedSet& set : sets_) {
        set.progress = TiedSet::Progress::none;
        Version oldest = unversioned;
        for (const auto& [guid, member] : set.members) {
            if (member.actor->guid == guid) oldest = std::min(oldest, oldest_unacked(member).value_or(unversioned));
        }
        std::erase_if(set.members, [&](const auto& entry) {
            const bool is_done = entry.second.actor->guid != entry.first || entry.second.last < oldest;
            if (is_done) set_by_guid_.erase(entry.first);
            return is_done;
        });
    }
    sets_.remove_if([](const TiedSet& set) { return set.members.empty(); });
}

}  // namespace sheaf::detail
