#pragma once

#include "values/class_layout.hpp"

#include <sheaf/core/base/value.hpp>

#include <memory>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Whether a trace keeps the property as lanes. It keeps any other as tapes, since that needs code of the game's.
[[nodiscard]] inline bool is_traced_as_lanes(const Property& property) {
    return property.kind == PropertyKind::number && !property.has_own_quantiser;
}

/// A copy of what decoding needs to know of a class. It outlives the class and its module, and any thread may read it.
struct TracedClass {
    struct Member {
        std::string name;
        std::shared_ptr<const Quantiser> quantiser{};  ///< One of Sheaf's own. Null unless `is_traced_as_lanes`.
        NumberKind kind = NumberKind::none;
        std::size_t number_bytes = 0;
        std::size_t number_count = 0;
        std::size_t slot = 0;  ///< Its place among an object's lanes, or else among its tapes.

        /// The value that the property's own type would write.
        [[nodiscard]] Value value_of(const Lane* lanes) const;
    };

    explicit TracedClass(const ClassLayout& layout);

    std::string name;
    std::vector<FieldPlan> plans;
    std::vector<Member> members;
    std::size_t lane_count = 0;
    std::size_t tape_count = 0;
};

}  // namespace sheaf::detail
