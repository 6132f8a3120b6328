#include "authority/interest/relevance_rules.hpp"

#include "authority/interest/spatial_grid.hpp"

#include <sheaf/core/detail/world_access.hpp>

namespace sheaf::detail {

RuleTraits traits_of(Relevance::Rule rule) {
    switch (rule) {
        case Relevance::Rule::always: break;
        case Relevance::Rule::owner_only: return {"owner_only", Tracking::owner};
        case Relevance::Rule::distance: return {"distance", Tracking::grid};
        case Relevance::Rule::group: return {"group", Tracking::on_change};
        case Relevance::Rule::with_owner: return {"with_owner", Tracking::leader};
        case Relevance::Rule::tied: return {"tied", Tracking::leader};
        case Relevance::Rule::custom: return {"custom", Tracking::polled};
    }
    return {"always", Tracking::on_change};
}

Relevance relevance_of(const ActorRecord& actor) {
    const Actor* live = actor.as_actor();
    return live != nullptr ? live->relevance() : Relevance::always();
}

const ActorRecord* leader_of(const ActorRecord& actor) {
    const Actor* leader = actor.as_actor() != nullptr ? ActorAccess::relevance_leader(*actor.as_actor()) : nullptr;
    return leader != nullptr ? static_cast<const ActorRecord*>(record_of(*leader)) : nullptr;
}

bool is_relevant_by_own_rule(const ActorRecord& record, const Relevance& relevance, const ClientConnection& client,
                             const std::optional<Vec3>& viewpoint) {
    if (relevance.rule == Relevance::Rule::always) return true;
    const Actor& actor = *record.as_actor();
    if (actor.owning_connection() == &client.player) return true;
    if (relevance.rule == Relevance::Rule::group) return client.player.is_in_group(actor.group());
    if (relevance.rule != Relevance::Rule::distance) return false;
    const Zone zone = zone_of(actor.location, relevance.radius, viewpoint);
    return zone == Zone::inside || (zone == Zone::margin && client.channels.find_open(record));
}

bool RelevanceRules::is_relevant(const ActorRecord& record, const ClientConnection& client,
                                 const std::optional<Vec3>& viewpoint) const {
    ++counters_.relevance_checks;
    const Relevance relevance = relevance_of(record);
    if (relevance.rule == Relevance::Rule::custom)
        return ActorAccess::is_relevant_to(*record.as_actor(), client.player);
    if (is_relevant_by_own_rule(record, relevance, client, viewpoint)) return true;
    if (traits_of(relevance.rule).tracking != Tracking::leader) return false;
    const ActorRecord* deciding = find_deciding_actor(record, client);
    return deciding != nullptr && is_relevant(*deciding, client, viewpoint);
}

bool RelevanceRules::is_always_relevant(const ActorRecord& record) const {
    ++counters_.relevance_checks;
    return relevance_of(record).rule == Relevance::Rule::always;
}

const ActorRecord* RelevanceRules::find_deciding_actor(const ActorRecord& record,
                                                       const ClientConnection& client) const {
    const auto next = [&](const ActorRecord* each) {
        const bool decides =
            tracking_of(*each) != Tracking::leader || each->as_actor()->owning_connection() == &client.player;
        return decides ? each : leader_of(*each);
    };
    const ActorRecord* found = &record;
    std::size_t steps = 0;
    for (; found != nullptr && next(found) != found; found = next(found), ++steps) {
        const auto known = deciding_actors_.find({found, client.index});
        if (known == deciding_actors_.end()) continue;
        found = known->second;
        break;
    }
    counters_.relevance_checks += steps;

    constexpr std::size_t longest_walk = 4;
    if (steps > longest_walk) {
        for (const ActorRecord* each = &record; steps-- > 0; each = next(each))
            deciding_actors_[{each, client.index}] = found;
    }
    return found;
}

}  // namespace sheaf::detail
