#pragma once

#include "prediction/input_state.hpp"
#include "prediction/prediction.hpp"
#include "smoothing/interpolated.hpp"

#include <sheaf/core/detail/delay_schedule.hpp>
#include <sheaf/core/object/class.hpp>

#include <memory>
#include <vector>

namespace sheaf::detail {

/// What an engine keeps for one object whose class opts in to smoothing or has a step.
struct SmoothedState {
    explicit SmoothedState(Object& owner) : object(owner) {
        const ClassInfo& info = object.type().info();
        for (std::size_t index = 0; index < info.properties.size(); ++index) {
            if (info.properties[index].is_interpolated()) interpolated.emplace_back(object, index);
        }
        if (info.input) input = std::make_unique<InputState>(object, *info.input);
    }

    /// Null if the value at that address is not interpolated.
    Interpolated* find_interpolated(const void* value) {
        for (Interpolated& each : interpolated) {
            if (each.address() == value) return &each;
        }
        return nullptr;
    }

    Object& object;
    std::vector<Interpolated> interpolated;
    bool is_removed = false;                 ///< Its object has been freed.
    bool is_predicted_remotely = false;      ///< On the authority.
    std::unique_ptr<InputState> input;       ///< For an actor that takes input.
    std::unique_ptr<Prediction> prediction;  ///< On a client, while it predicts the object.
    DelaySchedule delay;                     ///< On a client, for an actor whose update rate depends on distance.
};

/// The object's class must be smoothed.
SmoothedState& smoothed_state_of(const Object& object);

}  // namespace sheaf::detail
