#pragma once

#include <sheaf/core/property/visibility.hpp>

#include <cstdint>

namespace sheaf::detail {

/// What a connection is to an actor: a bit for being its owner, and one for each kind of group that they share.
using Roles = std::uint16_t;
inline constexpr Roles owner_role = 1;
constexpr Roles group_role(std::size_t kind) {
    return static_cast<Roles>(2U << kind);
}
/// No connection has this one.
inline constexpr Roles no_ones_role = group_role(max_group_kinds + 1);
inline constexpr Roles any_group_role = no_ones_role - 2;
/// Those of the kinds that have a name.
inline constexpr Roles named_group_roles = any_group_role - group_role(0);

/// A connection's roles in short: the owner or not, and in some group or not. Unless an actor has a group of a named
/// kind, that is all there is to them. With only four audiences, nearly all connections share their bunches.
using Audience = std::uint8_t;
inline constexpr Audience owner_audience = 1;
inline constexpr Audience group_audience = 2;
inline constexpr unsigned audience_count = 4;

constexpr Audience audience_of(Roles roles) {
    return static_cast<Audience>((roles & owner_role) | ((roles & any_group_role) != 0 ? group_audience : 0));
}

/// One bit for each audience.
using AudienceSet = std::uint8_t;
inline constexpr AudienceSet all_audiences = 0b1111;
inline constexpr AudienceSet group_audiences = 0b1100;

constexpr bool includes(AudienceSet set, Audience audience) {
    return ((set >> audience) & 1) != 0;
}

/// Exactly who may see something, as the roles that the actor's owner and that anybody else needs for it.
class Condition {
public:
    /// Everybody may.
    constexpr Condition() = default;
    explicit Condition(VisibilityRule rule) {
        if (rule.visibility == Visibility::owner_only) others_need_ = no_ones_role;
        if (rule.visibility == Visibility::skip_owner) owner_needs_ = no_ones_role;
        if (rule.visibility != Visibility::group_only) return;
        others_need_ = group_role(rule.kind);
        if (!rule.includes_owner) owner_needs_ = others_need_;
    }
    static constexpr Condition nobody() {
        Condition none;
        none.owner_needs_ = none.others_need_ = no_ones_role;
        return none;
    }

    [[nodiscard]] constexpr bool is_public() const { return (owner_needs_ | others_need_) == 0; }
    [[nodiscard]] constexpr bool admits(Roles roles) const {
        return (((roles & owner_role) != 0 ? owner_needs_ : others_need_) & ~roles) == 0;
    }
    /// The audiences that it admits, or admits a part of.
    [[nodiscard]] constexpr AudienceSet audiences() const {
        if (is_public()) return all_audiences;
        const auto bit = [this](Roles roles) { return admits(roles) ? 1U << audience_of(roles) : 0U; };
        return static_cast<AudienceSet>(bit(0) | bit(owner_role) | bit(any_group_role) |
                                        bit(any_group_role | owner_role));
    }
    /// The audiences in which this and `other` may disagree about somebody. If the actor has named groups, a member of
    /// a group audience may be outside the plain group.
    [[nodiscard]] constexpr AudienceSet audiences_that_differ(const Condition& other, bool has_named_groups) const {
        const bool has_named_kinds =
            has_named_groups ||
            ((owner_needs_ | others_need_ | other.owner_needs_ | other.others_need_) & named_group_roles) != 0;
        const unsigned in_part =
            has_named_kinds && *this != other ? (audiences() | other.audiences()) & group_audiences : 0;
        return static_cast<AudienceSet>((audiences() ^ other.audiences()) | in_part);
    }

    /// Narrows it to those whom both admit.
    constexpr Condition& operator&=(const Condition& other) {
        owner_needs_ |= other.owner_needs_;
        others_need_ |= other.others_need_;
        return *this;
    }
    constexpr Condition operator&(Condition other) const { return other &= *this; }
    bool operator==(const Condition&) const = default;

private:
    Roles owner_needs_ = 0;
    Roles others_need_ = 0;
};

}  // namespace sheaf::detail
