#pragma once

#include <sheaf/core/export.hpp>

#include <cstdint>

namespace sheaf {

/// Which clients see an actor. Its owning connection always does, except under `custom`.
struct SHEAF_CORE_API Relevance {
    enum class Rule : std::uint8_t { always, owner_only, distance, group, with_owner, tied, custom };

    Rule rule = Rule::always;
    float radius = 0;

    static constexpr Relevance always() { return {}; }
    static constexpr Relevance owner_only() { return {Rule::owner_only}; }
    /// Relevant within `radius` of a connection's view target. It then stays relevant up to 1.1 × `radius`.
    static constexpr Relevance within(float radius) { return {Rule::distance, radius}; }
    /// Seen by the members of the actor's group.
    static constexpr Relevance group() { return {Rule::group}; }
    /// Seen by whoever sees the actor's owner. `Actor::tie_relevance_to` does the same for any other actor.
    static constexpr Relevance with_owner() { return {Rule::with_owner}; }
    /// `Actor::is_relevant_to` decides. It is called for each connection on every tick, and for each of the actor's
    /// RPCs.
    static constexpr Relevance custom() { return {Rule::custom}; }

    /// Whether `Actor::set_relevance` would accept it.
    bool is_valid() const;
    bool operator==(const Relevance&) const = default;
};

}  // namespace sheaf
