#pragma once

#include <sheaf/core/detail/quantiser.hpp>

namespace sheaf::detail {

/// Quantises a `Quat` as the index of its largest component and the three others, which lie within ±1/√2. The largest
/// follows from the unit length. Zero and NaN are sent as the identity.
///
/// Quantising a restored value gives the same lanes again, which prediction relies on.
class SmallestThree final : public Quantiser {
public:
    /// Throws `std::invalid_argument` unless a float can tell steps of that many bits apart.
    explicit SmallestThree(unsigned bits);

    void quantise(const void* value, Lane* lanes) const override;
    void restore(const Lane* lanes, void* value) const override;

private:
    double most_steps_ = 0;
    double steps_per_unit_ = 0;
};

}  // namespace sheaf::detail
