#pragma once

#include "smoothing/track.hpp"

#include <sheaf/core/object/object.hpp>

#include <optional>

namespace sheaf::detail {

/// One interpolated property of one object, and what is drawn for it.
class Interpolated {
public:
    Interpolated(Object& object, std::size_t index);

    MotionMarks marks;

    std::size_t index() const { return index_; }
    const Property& property() const { return *property_; }
    void* address() const { return property_->address(*object_); }
    Point exact() const { return read_point(property_->format, address()); }

    // On the authority.
    void record(const ServerClock& clock);
    void count_teleport();

    // On a client.
    void receive(const ServerClock& clock, bool is_first);
    /// Starts the track from the current value, which for a placed actor comes from the level.
    void seed();

    /// The interpolated value at that view time, in ticks.
    Point at(const ServerClock& clock, double view) const;
    /// The value to draw, including the decaying error of the last correction.
    Point shown(const ServerClock& clock) const;

    // While the property is predicted, these drive the drawn value in place of the received updates.
    bool is_predicting() const { return prediction_.has_value(); }
    void stop_predicting();
    /// Moves the drawn value this fraction of the way to the exact value.
    void move_prediction(double fraction);
    /// Reconciliation has changed the prediction from `before` to the exact value. Unless it is a jump, blends over.
    void correct(Point before, bool is_jump);
    /// Set by a teleport in a predicted step.
    bool has_jumped = false;

private:
    /// The delay in ticks to add to the view's, for a class with a `max_update_rate`.
    double extra_delay(const ServerClock& clock) const;
    Point fading_error() const;
    void add_error(Point error);
    void forget_old(const ServerClock& clock);

    Object* object_;
    const Property* property_;
    std::size_t index_;
    std::size_t marks_index_;
    Seconds update_interval_{0};
    Track track_;
    std::optional<Point> prediction_;
    Point error_{0};
    Seconds error_time_{0};
};

}  // namespace sheaf::detail
