#include "authority/interest/relevance_rules.hpp"

#include "authority/interest/level_table.hpp"
#include "authority/interest/viewer.hpp"

#include <sheaf/core/detail/connection_access.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>

namespace sheaf::detail {

/// One of a client's players, and where that player's distances are measured from.
struct PlayerView {
    const ClientConnection& client;
    const Connection& player;
    const Viewer* viewer;
};

namespace {

Tracking tracking_of_terms(const Relevance& relevance) {
    const auto needs_polling = [&](const RelevanceTerm& term) {
        return term.custom || term.with_owner || (term.radius > 0 && term.radius != relevance.radius);
    };
    if (std::ranges::any_of(relevance.terms.all(), needs_polling)) return Tracking::polled;
    return relevance.radius > 0 ? Tracking::grid : Tracking::on_change;
}

/// The innermost zone that the location is in for any of the player's view targets.
Zone nearest_zone(const Vec3& location, float radius, const PlayerView& view) {
    Zone zone = Zone::outside;
    const auto measure = [&](const std::optional<Vec3>& from) {
        zone = std::min(zone, zone_of(location, radius, from));
    };
    if (view.viewer == live_viewpoints) {
        measure(live_location(view.player.view_target()));
        ConnectionAccess::for_each_added_view_target(view.player,
                                                     [&](const Actor& target) { measure(live_location(&target)); });
        return zone;
    }
    if (&view.player == &view.client.player) measure(view.viewer->first.location);
    for (const Viewpoint& each : view.viewer->further) {
        if (each.player_id == view.player.id()) measure(each.location);
    }
    return zone;
}

bool is_within(float radius, const ActorRecord& record, const PlayerView& view) {
    const Zone zone = nearest_zone(record.as_actor()->location, radius, view);
    return zone == Zone::inside || (zone == Zone::margin && view.client.channels.find_open(record));
}

/// The game is not asked about a secondary player who has logged out, since it may have forgotten them.
bool is_accepted_by_game(const ActorRecord& record, const Connection& player) {
    return !player.is_destroying() && ActorAccess::is_relevant_to(*record.as_actor(), player);
}

bool is_admitted_to_level_of(const ActorRecord& actor, const Connection& player) {
    return !actor.is_in_added_level || actor.is_destroyed() ||
           is_admitted_to(*static_cast<const Level*>(actor.object->outer()), player);
}

bool shares_group(const Actor& actor, std::uint32_t kind_key, const Connection& player) {
    const std::span<const std::string> groups = ActorAccess::groups(actor);
    const std::size_t kind = find_group_kind(actor.engine(), kind_key).value_or(groups.size());
    return kind < groups.size() && ConnectionAccess::counts_in_group(player, groups[kind]);
}

/// Whether the term's radius and groups hold.
bool holds_by_itself(const RelevanceTerm& term, const ActorRecord& record, const PlayerView& view) {
    const auto is_met = [&](std::uint32_t key) {
        return key == 0 || shares_group(*record.as_actor(), key, view.player);
    };
    return (term.radius == 0 || is_within(term.radius, record, view)) && std::ranges::all_of(term.groups, is_met);
}

bool own_rule_holds(const ActorRecord& record, const Relevance& relevance, const PlayerView& view) {
    if (relevance.rule == Relevance::Rule::always) return true;
    const Actor& actor = *record.as_actor();
    if (actor.owning_connection() == &view.player) return true;
    if (relevance.rule == Relevance::Rule::group) return ConnectionAccess::counts_in_group(view.player, actor.group());
    if (relevance.rule == Relevance::Rule::distance) return is_within(relevance.radius, record, view);
    return std::ranges::any_of(relevance.terms.all(), [&](const RelevanceTerm& term) {
        return !term.custom && !term.with_owner && holds_by_itself(term, record, view);
    });
}

enum class Verdict : std::uint8_t { no, yes, as_its_leader };

/// For the terms that ask the game or follow the owner.
Verdict decide_other_terms(const ActorRecord& record, const Relevance& relevance, const PlayerView& view) {
    Verdict verdict = Verdict::no;
    for (const RelevanceTerm& term : relevance.terms.all()) {
        if (!holds_by_itself(term, record, view)) continue;
        if (term.custom && !is_accepted_by_game(record, view.player)) continue;
        if (!term.with_owner) return Verdict::yes;
        verdict = Verdict::as_its_leader;
    }
    return verdict;
}

}  // namespace

bool follows_leader(const Relevance& relevance) {
    return traits_of(relevance).tracking == Tracking::leader ||
           std::ranges::any_of(relevance.terms.all(), &RelevanceTerm::with_owner);
}

RuleTraits traits_of(const Relevance& relevance) {
    switch (relevance.rule) {
        case Relevance::Rule::combined: return {"combined", tracking_of_terms(relevance)};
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

const Relevance& relevance_of(const ActorRecord& actor) {
    static constexpr Relevance always = Relevance::always();
    const Actor* live = actor.as_actor();
    return live != nullptr ? ActorAccess::relevance(*live) : always;
}

const ActorRecord* leader_of(const ActorRecord& actor) {
    const Actor* leader = actor.as_actor() != nullptr ? ActorAccess::relevance_leader(*actor.as_actor()) : nullptr;
    return leader != nullptr ? static_cast<const ActorRecord*>(record_of(*leader)) : nullptr;
}

bool may_see_level_of(const ActorRecord& actor, const ClientConnection& client) {
    return ConnectionAccess::any_player(
        client.player, [&](const Connection& player) { return is_admitted_to_level_of(actor, player); });
}

bool is_relevant_by_own_rule(const ActorRecord& record, const ClientConnection& client) {
    return ConnectionAccess::any_player(client.player, [&](const Connection& player) {
        return is_admitted_to_level_of(record, player) &&
               own_rule_holds(record, relevance_of(record), {client, player, live_viewpoints});
    });
}

bool RelevanceRules::is_relevant(const ActorRecord& record, const ClientConnection& client,
                                 const Viewer* viewer) const {
    return ConnectionAccess::any_player(client.player, [&](const Connection& player) {
        return is_relevant_to_player(record, {client, player, viewer});
    });
}

bool RelevanceRules::is_relevant_to_player(const ActorRecord& record, const PlayerView& view) const {
    for (const ActorRecord* next = &record; next != nullptr;) {
        ++counters_.relevance_checks;
        if (!is_admitted_to_level_of(*next, view.player)) return false;
        const Relevance& relevance = relevance_of(*next);
        if (relevance.rule == Relevance::Rule::custom) return is_accepted_by_game(*next, view.player);
        if (own_rule_holds(*next, relevance, view)) return true;
        if (relevance.rule == Relevance::Rule::combined) {
            const Verdict verdict = decide_other_terms(*next, relevance, view);
            if (verdict != Verdict::as_its_leader) return verdict == Verdict::yes;
            next = leader_of(*next);
        } else if (traits_of(relevance).tracking != Tracking::leader) {
            return false;
        } else {
            next = next->is_in_added_level ? leader_of(*next) : find_deciding_actor(*next, view.player);
        }
    }
    return false;
}

bool RelevanceRules::is_always_relevant(const ActorRecord& record) const {
    ++counters_.relevance_checks;
    return relevance_of(record).rule == Relevance::Rule::always && !record.is_in_added_level;
}

const ActorRecord* RelevanceRules::find_deciding_actor(const ActorRecord& record, const Connection& player) const {
    const auto next = [&](const ActorRecord* each) {
        const bool decides = tracking_of(*each) != Tracking::leader || each->is_in_added_level ||
                             each->as_actor()->owning_connection() == &player;
        return decides ? each : leader_of(*each);
    };
    const ActorRecord* found = &record;
    std::size_t steps = 0;
    for (; found != nullptr && next(found) != found; found = next(found), ++steps) {
        const auto known = deciding_actors_.find({found, player.id()});
        if (known == deciding_actors_.end()) continue;
        found = known->second;
        break;
    }
    counters_.relevance_checks += steps;

    constexpr std::size_t longest_walk = 4;
    if (steps > longest_walk) {
        for (const ActorRecord* each = &record; steps-- > 0; each = next(each))
            deciding_actors_[{each, player.id()}] = found;
    }
    return found;
}

}  // namespace sheaf::detail
