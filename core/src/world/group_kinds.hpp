#pragma once

#include <sheaf/core/property/visibility.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail {

/// Numbers the kinds of group that one engine has heard of. Zero is the plain group, whose kind has no name.
class GroupKinds {
public:
    /// Numbers the kind if it is new. Throws `std::invalid_argument` for a bad name, and past `max_group_kinds`.
    std::uint8_t add(std::string_view kind);
    [[nodiscard]] std::optional<std::uint8_t> find(std::string_view kind) const;
    /// By the key that a `RelevanceTerm` holds.
    [[nodiscard]] std::optional<std::uint8_t> find_key(std::uint32_t key) const;
    [[nodiscard]] const std::string& name(std::size_t number) const { return names_.at(number); }
    /// Throws as `add` does.
    [[nodiscard]] VisibilityRule rule_for(const GroupOnly& group);

private:
    std::vector<std::string> names_{""};
};

}  // namespace sheaf::detail
