#pragma once

#include <sheaf/core/detail/class_key.hpp>
#include <sheaf/core/export.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace sheaf {

namespace detail {

/// Stands for a kind of group in a `RelevanceTerm`. It is never zero.
constexpr std::uint32_t group_key(std::string_view kind) {
    return static_cast<std::uint32_t>(hash_text(kind)) | 1U;
}

/// One way to see an actor whose rule is combined. All that is set must hold.
struct RelevanceTerm {
    float radius = 0;
    std::array<std::uint32_t, 2> groups{};
    bool with_owner = false;
    bool custom = false;

    bool operator==(const RelevanceTerm&) const = default;
};

struct RelevanceTerms {
    std::array<RelevanceTerm, 4> items{};
    std::size_t count = 0;

    [[nodiscard]] constexpr std::span<const RelevanceTerm> all() const { return {items.data(), count}; }
    bool operator==(const RelevanceTerms&) const = default;
};

}  // namespace detail

/// Which clients see an actor. Its owning connection always does, except under `custom`.
struct SHEAF_CORE_API Relevance {
    enum class Rule : std::uint8_t { always, owner_only, distance, group, with_owner, tied, custom, combined };

    Rule rule = Rule::always;
    float radius = 0;
    detail::RelevanceTerms terms{};  ///< Of a combined rule.

    static constexpr Relevance always() { return {}; }
    static constexpr Relevance owner_only() { return {Rule::owner_only}; }
    /// Relevant within `radius` of a connection's view target. It then stays relevant up to 1.1 × `radius`.
    static constexpr Relevance within(float radius) { return {Rule::distance, radius}; }
    /// Seen by the members of the actor's group.
    static constexpr Relevance group() { return {Rule::group}; }
    /// Seen by the members of the actor's group of that kind.
    static constexpr Relevance group(std::string_view kind) {
        Relevance made{Rule::combined};
        made.terms.items[made.terms.count++].groups[0] = detail::group_key(kind);
        return made;
    }
    /// Seen by whoever sees the actor's owner. `Actor::tie_relevance_to` does the same for any other actor.
    static constexpr Relevance with_owner() { return {Rule::with_owner}; }
    /// `Actor::is_relevant_to` decides. It is called for each connection on every tick, and for each of the actor's
    /// RPCs.
    static constexpr Relevance custom() { return {Rule::custom}; }

    /// Whether `Actor::set_relevance` would accept it.
    bool is_valid() const;
    bool operator==(const Relevance&) const = default;
};

/// Rules combine: `within(20) | (within(100) & group("party"))`. The owning connection sees any such actor. Multiplied
/// out, a rule has at most four alternatives, each with at most two kinds of group; more throws
/// `std::invalid_argument`. One that has two radii, `with_owner` or `custom` is decided for each connection on every
/// tick.
[[nodiscard]] SHEAF_CORE_API Relevance operator|(const Relevance& left, const Relevance& right);
[[nodiscard]] SHEAF_CORE_API Relevance operator&(const Relevance& left, const Relevance& right);

}  // namespace sheaf
