#pragma once

#include "smoothing/input_queue.hpp"
#include "smoothing/interpolated.hpp"
#include "smoothing/predictor.hpp"

#include <memory>
#include <vector>

namespace sheaf::detail {

/// What an engine keeps for one object whose class has an input or an interpolated property.
struct SmoothedState {
    explicit SmoothedState(Object& owner) : object(owner) {
        const std::vector<Property>& properties = object.type().info().properties;
        for (std::size_t index = 0; index < properties.size(); ++index) {
            if (properties[index].is_interpolated()) interpolated.emplace_back(object, index);
        }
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

    bool is_removed = false;  ///< Its object has been freed.
    InputMarks input_marks;
    AnyInput held_input;                   ///< Null means the default.
    std::optional<double> held_view;       ///< The view time when `held_input` was set, until a step uses it.
    std::uint32_t owner_id = 0;            ///< On the authority: the connection that the inputs are from.
    std::unique_ptr<InputQueue> queue;     ///< On the authority, while the owner is remote.
    std::unique_ptr<Predictor> predictor;  ///< On a client, while it owns the actor.
};

/// The object's class must be smoothed.
SmoothedState& smoothed_state_of(const Object& object);

}  // namespace sheaf::detail
