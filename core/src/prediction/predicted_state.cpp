#include "prediction/predicted_state.hpp"

#include "smoothing/point.hpp"

#include <algorithm>
#include <array>

namespace sheaf::detail {

PredictedState save_predicted(Object& object) {
    PredictedState state;
    for_each_predicted(object, [&](const Property& property, std::size_t lane) {
        state.resize(lane + property.quantiser->lane_bits.size());
        property.quantiser->quantise(property.address(object), &state[lane]);
    });
    return state;
}

void load_predicted(Object& object, const PredictedState& state) {
    if (state.empty()) return;
    for_each_predicted(object, [&](const Property& property, std::size_t lane) {
        property.quantiser->restore(&state[lane], property.address(object));
    });
}

void round_predicted(Object& object) {
    for_each_predicted(object, [&](const Property& property, std::size_t /*lane*/) {
        std::array<Lane, max_lanes> lanes{};
        property.quantiser->quantise(property.address(object), lanes.data());
        property.quantiser->restore(lanes.data(), property.address(object));
    });
}

void read_predicted_value(const Object& object, const PredictedState& state, const Property& wanted, void* value) {
    for_each_predicted(object, [&](const Property& property, std::size_t lane) {
        if (&property == &wanted && lane < state.size()) property.quantiser->restore(&state[lane], value);
    });
}

double distance_between_lanes(const Property& property, const Lane* a, const Lane* b) {
    Lane widest = 0;
    for (std::size_t lane = 0; lane < property.quantiser->lane_bits.size(); ++lane)
        widest = std::max(widest, std::max(a[lane], b[lane]) - std::min(a[lane], b[lane]));
    if (widest == 0 || !is_continuous(property.format.kind)) return static_cast<double>(widest);
    return distance_between(property.format, point_of_lanes(property, a), point_of_lanes(property, b));
}

}  // namespace sheaf::detail
