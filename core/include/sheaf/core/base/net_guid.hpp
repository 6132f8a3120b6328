#pragma once

#include <compare>
#include <cstdint>

namespace sheaf {

/// An object's id on the network: `(index << 1)
/// is_static`. Only the authority assigns ids, and it never reuses one.
struct NetGuid {
    std::uint64_t value = 0;

    static constexpr NetGuid make(std::uint64_t index, bool is_static) {
        return {(index << 1U) | (is_static ? 1U : 0U)};
    }
    /// Stands for "the object named by the path that follows".
    static constexpr NetGuid by_path() { return {1}; }

    constexpr std::uint64_t index() const { return value >> 1U; }
    /// Static objects exist on both sides without being sent, and are matched by path.
    constexpr bool is_static() const { return (value & 1U) != 0; }

    constexpr explicit operator bool() const { return value != 0; }
    constexpr auto operator<=>(const NetGuid&) const = default;
};

}  // namespace sheaf
