#pragma once

#include "values/audience.hpp"

#include <sheaf/core/detail/quantiser.hpp>

#include <array>
#include <cstdint>
#include <span>

namespace sheaf::detail {

enum class FieldKind : std::uint8_t {
    number,     ///< Lanes.
    blob,       ///< Sent whole on any change.
    structure,  ///< A blob that is sent by member.
    array,
    map,
};

/// All that capturing, writing and reading need to know of one property. It is worked out once for each class, and is
/// small so that a class's plans share a few cache lines.
struct FieldPlan {
    FieldKind kind = FieldKind::blob;
    std::uint8_t lane_count = 0;
    /// Whether the low bits of its lanes could be shorter than the whole.
    bool has_short_form = false;
    bool is_interpolated = false;  ///< See `held_lanes`.
    Condition condition{};
    std::uint32_t offset = 0;  ///< Of its value in a `Snapshot`, in bytes.
    /// Of its value in the object, or zero if it lies elsewhere. It serves only to prefetch.
    std::int32_t member_offset = 0;
    std::array<std::uint8_t, max_lanes> lane_bits{};

    bool is_container() const { return kind == FieldKind::array || kind == FieldKind::map; }
    bool is_serialised() const { return kind == FieldKind::blob || kind == FieldKind::structure; }

    static FieldPlan of_number(const Quantiser& quantiser) {
        const std::vector<unsigned>& bits = quantiser.lane_bits;
        FieldPlan plan{.kind = FieldKind::number,
                       .lane_count = static_cast<std::uint8_t>(bits.size()),
                       .has_short_form = bits.size() > 1 || bits.front() > 8};
        for (std::size_t lane = 0; lane < bits.size(); ++lane)
            plan.lane_bits[lane] = static_cast<std::uint8_t>(bits[lane]);
        return plan;
    }
};

/// By property index.
using ClassPlan = std::span<const FieldPlan>;

}  // namespace sheaf::detail
