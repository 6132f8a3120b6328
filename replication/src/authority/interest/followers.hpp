#pragma once

#include "authority/capture/records.hpp"

#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Which actors share the relevance of which leader, so that a change for a leader costs only its followers.
class Followers {
public:
    const ActorRecord* leader_of(const ActorRecord& actor) const {
        const auto found = leaders_.find(actor.id);
        return found != leaders_.end() ? found->second.leader : nullptr;
    }
    std::span<const ActorRecord* const> of(const ActorRecord& leader) const {
        const auto found = followers_.find(leader.id);
        return found != followers_.end() ? found->second : std::span<const ActorRecord* const>();
    }

    void add(const ActorRecord& follower, const ActorRecord& leader) {
        std::vector<const ActorRecord*>& list = followers_[leader.id];
        leaders_[follower.id] = {&leader, list.size()};
        list.push_back(&follower);
    }
    /// Does nothing if it has no leader.
    void remove(const ActorRecord& follower) {
        const auto entry = leaders_.find(follower.id);
        if (entry == leaders_.end()) return;
        const auto [leader, index] = entry->second;
        std::vector<const ActorRecord*>& list = followers_.at(leader->id);
        leaders_.at(list.back()->id).index = index;
        list[index] = list.back();
        list.pop_back();
        leaders_.erase(entry);
    }
    /// Returns those who followed it, and now have no leader.
    std::vector<const ActorRecord*> remove_leader(const ActorRecord& leader) {
        auto entry = followers_.extract(leader.id);
        if (!entry) return {};
        for (const ActorRecord* follower : entry.mapped()) leaders_.erase(follower->id);
        return std::move(entry.mapped());
    }

private:
    struct Place {
        const ActorRecord* leader = nullptr;
        std::size_t index = 0;  ///< Among that leader's followers.
    };

    std::unordered_map<ActorId, Place> leaders_;
    std::unordered_map<ActorId, std::vector<const ActorRecord*>> followers_;
};

}  // namespace sheaf::detail
