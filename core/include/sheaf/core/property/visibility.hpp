#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf {

/// Which of the clients that see an actor also see one of its properties or subobjects.
enum class Visibility : std::uint8_t {
    everyone,
    owner_only,  ///< The actor's owning connection.
    skip_owner,  ///< All but the actor's owning connection.
    group_only,  ///< The members of the actor's group.
};

/// How many kinds of group one game may name, such as `party` and `guild`.
inline constexpr std::size_t max_group_kinds = 13;

/// A subobject's visibility for the members of one of its actor's groups: `GroupOnly("party").and_owner()`.
struct GroupOnly {
    /// No kind means the actor's plain `group`.
    explicit GroupOnly(std::string_view group_kind = {}) : kind(group_kind) {}

    /// The owning connection sees it too, in the group or not.
    [[nodiscard]] GroupOnly and_owner() const {
        GroupOnly wider = *this;
        wider.includes_owner = true;
        return wider;
    }

    std::string kind;
    bool includes_owner = false;
};

namespace detail {

/// A `Visibility` or a `GroupOnly` in one byte.
struct VisibilityRule {
    VisibilityRule() : VisibilityRule(Visibility::everyone) {}
    explicit VisibilityRule(Visibility base) : visibility(base) {}

    Visibility visibility : 2;
    /// For `group_only`: the engine's number for the kind of group. Zero is the plain group.
    std::uint8_t kind : 4 = 0;
    bool includes_owner : 1 = false;

    bool operator==(const VisibilityRule&) const = default;
};

}  // namespace detail

}  // namespace sheaf
