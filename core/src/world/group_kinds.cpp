#include "world/group_kinds.hpp"

#include "base/raise.hpp"

#include <sheaf/core/object/object.hpp>
#include <sheaf/core/world/relevance.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

namespace sheaf::detail {

std::uint8_t GroupKinds::add(std::string_view kind) {
    if (const std::optional<std::uint8_t> known = find(kind)) return *known;
    if (kind.size() > max_name_bytes) raise("a kind of group has a name of at most {} bytes", max_name_bytes);
    if (names_.size() > max_group_kinds) {
        raise(
            "\"{}\" would be more than {} kinds of group, after {}; a kind is a word such as party, not one party's "
            "name",
            kind, max_group_kinds, fmt::join(std::span(names_).subspan(1), ", "));
    }
    names_.emplace_back(kind);
    return static_cast<std::uint8_t>(names_.size() - 1);
}

std::optional<std::uint8_t> GroupKinds::find(std::string_view kind) const {
    const auto found = std::ranges::find(names_, kind);
    if (found == names_.end()) return std::nullopt;
    return static_cast<std::uint8_t>(found - names_.begin());
}

std::optional<std::uint8_t> GroupKinds::find_key(std::uint32_t key) const {
    const auto found = std::ranges::find(names_, key, group_key);
    if (found == names_.end()) return std::nullopt;
    return static_cast<std::uint8_t>(found - names_.begin());
}

VisibilityRule GroupKinds::rule_for(const GroupOnly& group) {
    VisibilityRule rule(Visibility::group_only);
    rule.includes_owner = group.includes_owner;
    // The remainder only shows the compiler that the number fits its four bits.
    rule.kind = add(group.kind) % 16U;
    return rule;
}

}  // namespace sheaf::detail
