#include "base/raise.hpp"

#include <sheaf/core/world/relevance.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace sheaf {
namespace {

using detail::RelevanceTerm;
using Terms = std::vector<RelevanceTerm>;

/// An empty term always holds, and with no terms only the owner sees the actor.
Terms terms_of(const Relevance& relevance) {
    if (!relevance.is_valid()) detail::raise("a relevance radius must be positive and finite");
    switch (relevance.rule) {
        case Relevance::Rule::always: return {RelevanceTerm{}};
        case Relevance::Rule::owner_only: return {};
        case Relevance::Rule::distance: return {RelevanceTerm{.radius = relevance.radius}};
        case Relevance::Rule::group: return {RelevanceTerm{.groups = {detail::group_key("")}}};
        case Relevance::Rule::with_owner: return {RelevanceTerm{.with_owner = true}};
        case Relevance::Rule::custom: return {RelevanceTerm{.custom = true}};
        case Relevance::Rule::combined: return {relevance.terms.all().begin(), relevance.terms.all().end()};
        case Relevance::Rule::tied: break;
    }
    detail::raise("the relevance that tie_relevance_to gives cannot be combined with another");
}

Relevance any_of_terms(const Terms& terms) {
    if (terms.empty()) return Relevance::owner_only();
    Relevance combined{Relevance::Rule::combined};
    for (const RelevanceTerm& term : terms) {
        if (term == RelevanceTerm{}) return Relevance::always();
        if (std::ranges::count(combined.terms.all(), term) > 0) continue;
        if (combined.terms.count == combined.terms.items.size())
            detail::raise("a relevance rule has at most {} alternatives; use Relevance::custom()",
                          combined.terms.count);
        combined.terms.items.at(combined.terms.count++) = term;
        combined.radius = std::max(combined.radius, term.radius);
    }
    return combined;
}

RelevanceTerm both_terms(RelevanceTerm term, const RelevanceTerm& other) {
    if (other.radius > 0) term.radius = term.radius > 0 ? std::min(term.radius, other.radius) : other.radius;
    term.with_owner = term.with_owner || other.with_owner;
    term.custom = term.custom || other.custom;
    for (const std::uint32_t key : other.groups) {
        if (key == 0 || std::ranges::count(term.groups, key) > 0) continue;
        if (term.groups.back() != 0)
            detail::raise("a relevance rule can require at most two groups at once; use Relevance::custom()");
        (term.groups.front() == 0 ? term.groups.front() : term.groups.back()) = key;
    }
    return term;
}

}  // namespace

bool Relevance::is_valid() const {
    if (rule == Rule::combined) return terms.count >= 1 && terms.count <= terms.items.size();
    return rule != Rule::distance || (std::isfinite(radius) && radius > 0);
}

Relevance operator|(const Relevance& left, const Relevance& right) {
    Terms terms = terms_of(left);
    for (const RelevanceTerm& term : terms_of(right)) terms.push_back(term);
    return any_of_terms(terms);
}

Relevance operator&(const Relevance& left, const Relevance& right) {
    Terms terms;
    for (const RelevanceTerm& first : terms_of(left)) {
        for (const RelevanceTerm& second : terms_of(right)) terms.push_back(both_terms(first, second));
    }
    return any_of_terms(terms);
}

}  // namespace sheaf
