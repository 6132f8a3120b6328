#include "game/rules.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/world_access.hpp>

namespace sim {
namespace {

Conditions restored_conditions(const sheaf::Object& part) {
    const sheaf::detail::VisibilityRule rule = sheaf::detail::NetView(part).visibility();
    if (rule.visibility == sheaf::Visibility::everyone) return 0;
    if (rule.visibility == sheaf::Visibility::owner_only) return if_owner;
    if (rule.visibility == sheaf::Visibility::skip_owner) return unless_owner;
    const std::string& kind = sheaf::detail::group_kind_name(part.engine(), rule.kind);
    if (kind == "party") return if_in_party;
    if (kind == "guild") return rule.includes_owner ? if_in_guild_or_owner : if_in_guild;
    return rule.includes_owner ? if_in_group_or_owner : if_in_group;
}

}  // namespace

const std::vector<std::pair<sheaf::Relevance, std::vector<Term>>>& combined_rules() {
    using sheaf::Relevance;
    constexpr Relevance close = Relevance::within(80);
    constexpr Relevance wide = Relevance::within(130);
    constexpr Relevance party = Relevance::group("party");
    constexpr Relevance guild = Relevance::group("guild");
    constexpr Term in_party{.groups = if_in_party};
    static const std::vector<std::pair<Relevance, std::vector<Term>>> rules{
        {party, {in_party}},
        {party | guild, {in_party, {.groups = if_in_guild}}},
        {party & Relevance::group(), {{.groups = if_in_party | if_in_group}}},
        {close | party, {{80}, in_party}},
        {wide & (party | guild), {{130, if_in_party}, {130, if_in_guild}}},
        {close | (wide & guild), {{80}, {130, if_in_guild}}},
        {Relevance::with_owner() | party, {{.follows = true}, in_party}},
        {Relevance::with_owner() & wide, {{.radius = 130, .follows = true}}},
        {(Relevance::custom() & guild) | close, {{.groups = if_in_guild, .is_listed = true}, {80}}}};
    return rules;
}

void read_restored_rules(Piece& piece) {
    const auto* actor = sheaf::cast<sheaf::Actor>(&piece.object());
    if (actor == nullptr) {
        piece.own_conditions = restored_conditions(piece.object());
        return;
    }
    if (actor->relevance().rule == sheaf::Relevance::Rule::tied)
        piece.leader = sheaf::detail::ActorAccess::leader_reference(*actor);
    for (const auto& [relevance, terms] : combined_rules()) {
        if (relevance == actor->relevance()) piece.terms = terms;
    }
}

const sheaf::Ref<sheaf::Actor>& present_leader(Piece& piece) {
    const auto* actor = sheaf::cast<sheaf::Actor>(&piece.object());
    if (piece.leader || actor == nullptr || actor->relevance().rule != sheaf::Relevance::Rule::tied)
        return piece.leader;
    sheaf::Actor* leader = sheaf::detail::ActorAccess::relevance_leader(*actor);
    if (leader != nullptr && leader->is_restored()) piece.leader = leader;
    return piece.leader;
}

}  // namespace sim
