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
    /// A placed actor starts from what the level gave it.
    void seed();

    /// The value for somebody whose view is at that moment.
    Point at(const ServerClock& clock, double view) const;
    /// What to draw, with the last correction still fading.
    Point shown(const ServerClock& clock) const;

    // While it is predicted, it is drawn from these and not from updates.
    bool is_led() const { return lead_.has_value(); }
    void stop_leading();
    /// Moves what is drawn this share of the way to the exact value.
    void lead(double share);
    /// The prediction that was `before` has become the exact value.
    void correct(Point before, bool is_jump);
    /// Set by a teleport in a predicted step.
    bool has_jumped = false;

private:
    /// A capped update rate needs more delay than the view has.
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
    std::optional<Point> lead_;
    Point error_{0};
    Seconds error_time_{0};
};

}  // namespace sheaf::detail
