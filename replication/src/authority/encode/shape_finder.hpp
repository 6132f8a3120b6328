#pragma once

#include "authority/capture/records.hpp"
#include "wire/field_codec.hpp"

#include <vector>

namespace sheaf::detail {

/// Works out which bits of an object's numbers a client needs, from the values that it may hold.
class ShapeFinder {
public:
    /// More bits than needed are always right, and a bunch with the shape of the one before leaves that shape out. So
    /// a finder that `favours_repeats` keeps each property's last shape while that wastes less than a new one costs.
    /// Its results then depend on all that it was asked before.
    ShapeFinder(const ValueHistory& history, bool favours_repeats)
        : history_(history), favours_repeats_(favours_repeats) {}

    void start(const ObjectRecord& record, Version baseline);
    /// For a number of that object that has changed since the baseline.
    NumberShape shape_of(std::size_t index, const FieldPlan& plan) {
        return favours_repeats_ && !needed_[index].is_whole() ? keep_or_replace(index, plan) : needed_[index];
    }

private:
    struct Kept {
        NumberShape shape;
        std::uint16_t wasted_bits = 0;  ///< Since it was last needed as it is.
    };

    NumberShape keep_or_replace(std::size_t index, const FieldPlan& plan);

    const ValueHistory& history_;
    bool favours_repeats_;
    std::vector<NumberShape> needed_;  ///< By property.
    std::vector<Kept> kept_;           ///< By `ClassLayout::first_field`, plus the property.
    std::size_t first_field_ = 0;
};

}  // namespace sheaf::detail
