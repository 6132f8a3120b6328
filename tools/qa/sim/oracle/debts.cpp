#include "oracle/debts.hpp"

#include <algorithm>

namespace sim {

void Debts::called(Tick tick, std::uint32_t number, const CallFacts& call, const ActorFacts& actor,
                   Clients recipients) {
    for (std::size_t client = 0; (recipients >> client) != 0; ++client) {
        if (!has(recipients, client)) continue;
        Debt& debt = debts_.try_emplace({call.actor, client}, Debt{.since = tick}).first->second;
        debt.paid_at = 0;
        debt.last_call_at = tick;
        if (call.is_reliable)
            debt.unrun = number;
        else
            ++debt.unsent;
        for (const ObjectFacts* object = actor.find(call.object); object != nullptr && object->outer != 0;
             object = actor.find(object->outer)) {
            if (std::ranges::count(debt.objects, object->id) == 0) debt.objects.push_back(object->id);
        }
    }
}

void Debts::ran(Tick tick, std::uint32_t number, Id actor, std::size_t client) {
    const auto found = debts_.find({actor, client});
    if (found == debts_.end() || found->second.unrun != number) return;
    found->second.unrun.reset();
    found->second.ran_at = tick;
}

void Debts::sent_unreliable(Tick tick, Id actor, std::size_t client) {
    const auto found = debts_.find({actor, client});
    if (found == debts_.end() || found->second.unsent == 0) return;
    --found->second.unsent;
    found->second.ran_at = tick;
}

void Debts::end_tick(Tick tick, Clients drained) {
    for (auto entry = debts_.begin(); entry != debts_.end();) {
        const std::size_t client = entry->first.second;
        Debt& debt = entry->second;
        const Tick three_round_trips = 6 * (lags_[client] + 1);
        const bool was_clean = disturbed_at_[client] < debt.since && tick >= debt.ran_at + three_round_trips;
        if (was_clean || has(drained, client)) debt.ran_at = 0;
        if (debt.is_open() && !debt.unrun && debt.ran_at == 0 && debt.unsent == 0) debt.paid_at = tick;
        entry = !debt.is_open() && tick >= debt.paid_at + lags_[client] ? debts_.erase(entry) : std::next(entry);
    }
}

void Debts::settled(std::size_t client) {
    std::erase_if(debts_, [&](const auto& entry) { return entry.first.second == client; });
}

Clients Debts::creditors(Id actor, Tick called_since) const {
    Clients clients = 0;
    for (auto entry = debts_.lower_bound({actor, 0}); entry != debts_.end() && entry->first.first == actor; ++entry) {
        if (entry->second.is_open() && entry->second.last_call_at >= called_since) clients |= only(entry->first.second);
    }
    return clients;
}

const Debts::Debt* Debts::find(Id actor, std::size_t client) const {
    const auto found = debts_.find({actor, client});
    return found == debts_.end() ? nullptr : &found->second;
}

}  // namespace sim
