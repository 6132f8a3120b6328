#pragma once

#include <sheaf/core/object/class.hpp>

#include <vector>

namespace sheaf::detail {

/// The quantised values of an object's predicted properties. Both sides' states compare exactly in this form.
using PredictedState = std::vector<Lane>;

/// Calls `visit(property, first_lane)` for each predicted property.
template <class Visitor>
void for_each_predicted(const Object& object, const Visitor& visit) {
    std::size_t lane = 0;
    for (const Property& property : object.type().info().properties) {
        if (!property.is_predicted) continue;
        visit(property, lane);
        lane += property.quantiser->lane_bits.size();
    }
}

PredictedState save_predicted(Object& object);
/// Writes the state into the properties without marking them dirty. An empty state changes nothing.
void load_predicted(Object& object, const PredictedState& state);
/// Leaves the properties as clients would get them.
void round_predicted(Object& object);
/// Writes one property's value in that state.
void read_predicted_value(const Object& object, const PredictedState& state, const Property& wanted, void* value);
/// See `Correction::distance`.
double distance_between_lanes(const Property& property, const Lane* a, const Lane* b);

}  // namespace sheaf::detail
