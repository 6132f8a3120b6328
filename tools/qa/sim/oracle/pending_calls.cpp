#include "oracle/pending_calls.hpp"

#include <algorithm>

namespace sim {

void PendingCalls::called(Tick tick, std::uint32_t number, const CallFacts& call, const ActorFacts& actor,
                          Clients recipients) {
    for (std::size_t client = 0; (recipients >> client) != 0; ++client) {
        if (!has(recipients, client)) continue;
        Backlog& backlog = backlogs_.try_emplace({call.actor, client}, Backlog{.since = tick}).first->second;
        backlog.cleared_at = 0;
        backlog.last_call_at = tick;
        if (call.is_reliable)
            backlog.unrun = number;
        else
            ++backlog.unsent;
        for (const ObjectFacts* object = actor.find(call.object); object != nullptr && object->outer != 0;
             object = actor.find(object->outer)) {
            if (std::ranges::count(backlog.objects, object->id) == 0) backlog.objects.push_back(object->id);
        }
    }
}

void PendingCalls::called_before_login(Tick tick, std::uint32_t number, const CallFacts& call, const ActorFacts& actor,
                                       Clients recipients) {
    for (std::size_t client = 0; (recipients >> client) != 0; ++client) {
        if (!has(recipients, client)) continue;
        // A call that was made after the login stays the last.
        const Backlog* backlog = find(call.actor, client);
        const std::uint32_t last = std::max(number, backlog != nullptr ? backlog->unrun.value_or(0) : 0);
        called(tick, last, call, actor, only(client));
    }
}

void PendingCalls::moved(Id actor, Id object, std::span<const Id> outers) {
    for (auto entry = backlogs_.lower_bound({actor, 0}); entry != backlogs_.end() && entry->first.first == actor;
         ++entry) {
        std::vector<Id>& objects = entry->second.objects;
        if (!entry->second.is_open() || std::ranges::count(objects, object) == 0) continue;
        for (const Id outer : outers) {
            if (std::ranges::count(objects, outer) == 0) objects.push_back(outer);
        }
    }
}

void PendingCalls::travelled(Id actor) {
    for (auto entry = backlogs_.lower_bound({actor, 0}); entry != backlogs_.end() && entry->first.first == actor;
         ++entry)
        entry->second.has_travelled = true;
}

void PendingCalls::ran(Tick tick, std::uint32_t number, Id actor, std::size_t client) {
    const auto found = backlogs_.find({actor, client});
    if (found == backlogs_.end() || found->second.unrun != number) return;
    found->second.unrun.reset();
    found->second.ran_at = tick;
}

void PendingCalls::sent_unreliable(Tick tick, Id actor, std::size_t client) {
    const auto found = backlogs_.find({actor, client});
    if (found == backlogs_.end() || found->second.unsent == 0) return;
    --found->second.unsent;
    found->second.ran_at = tick;
}

void PendingCalls::end_tick(Tick tick, Clients drained) {
    for (auto entry = backlogs_.begin(); entry != backlogs_.end();) {
        const std::size_t client = entry->first.second;
        Backlog& backlog = entry->second;
        const Tick three_round_trips = 6 * (lags_[client] + 1);
        const bool was_clean = !backlog.has_travelled && disturbed_at_[client] < backlog.since &&
                               tick >= backlog.ran_at + three_round_trips;
        if (was_clean || has(drained, client)) backlog.ran_at = 0;
        if (backlog.is_open() && !backlog.unrun && backlog.ran_at == 0 && backlog.unsent == 0)
            backlog.cleared_at = tick;
        entry = !backlog.is_open() && tick >= backlog.cleared_at + lags_[client] ? backlogs_.erase(entry)
                                                                                 : std::next(entry);
    }
}

void PendingCalls::settled(std::size_t client) {
    std::erase_if(backlogs_, [&](const auto& entry) { return entry.first.second == client; });
}

Clients PendingCalls::waiting_clients(Id actor, Tick called_since) const {
    Clients clients = 0;
    for (auto entry = backlogs_.lower_bound({actor, 0}); entry != backlogs_.end() && entry->first.first == actor;
         ++entry) {
        if (entry->second.is_open() && entry->second.last_call_at >= called_since) clients |= only(entry->first.second);
    }
    return clients;
}

const PendingCalls::Backlog* PendingCalls::find(Id actor, std::size_t client) const {
    const auto found = backlogs_.find({actor, client});
    return found == backlogs_.end() ? nullptr : &found->second;
}

}  // namespace sim
