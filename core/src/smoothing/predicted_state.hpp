#pragma once

#include <sheaf/core/object/class.hpp>

#include <vector>

namespace sheaf::detail {

/// The quantised values of an actor's predicted properties. Client and server states compare exactly in this form.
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

inline PredictedState save_predicted(Object& object) {
    PredictedState state;
    for_each_predicted(object, [&](const Property& property, std::size_t lane) {
        state.resize(lane + property.quantiser->lane_bits.size());
        property.quantiser->quantise(property.address(object), &state[lane]);
    });
    return state;
}

/// Writes the state into the properties without marking them dirty.
inline void load_predicted(Object& object, const PredictedState& state) {
    for_each_predicted(object, [&](const Property& property, std::size_t lane) {
        property.quantiser->restore(&state[lane], property.address(object));
    });
}

}  // namespace sheaf::detail
