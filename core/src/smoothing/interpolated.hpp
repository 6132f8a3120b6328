#pragma once

#include "smoothing/extrapolated.hpp"
#include "smoothing/fades.hpp"
#include "smoothing/track.hpp"

#include <sheaf/core/object/object.hpp>

#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// The ticks by which a client draws the object later than its view, for a capped update rate. `by_distance` is what
/// its actor's `DelaySchedule` says.
double extra_delay_of(const Object& object, const ServerClock& clock, double by_distance);
/// The same on a client, at its present view.
double extra_delay_of(const Object& object, const ServerClock& clock);

/// One interpolated property of one object, and what is drawn for it.
class Interpolated {
public:
    /// What a client's drawn value follows. A later one takes precedence.
    enum class Source : std::uint8_t { updates, stand_in, prediction, attachment };

    Interpolated(Object& object, std::size_t index);

    [[nodiscard]] std::size_t index() const { return index_; }
    [[nodiscard]] const Property& property() const { return *property_; }
    [[nodiscard]] void* address() const { return property_->address(*object_); }
    [[nodiscard]] void* marks_address();
    [[nodiscard]] Point exact() const { return read_point(property_->format, address()); }
    [[nodiscard]] std::uint8_t teleports() const {
        return extrapolated_ ? extrapolated_->marks.teleports : marks_.teleports;
    }

    /// On the authority it counts. On a client it is noted for the step that is running.
    void note_teleport();
    /// Whether there has been one on a client since the last call.
    bool take_teleport() { return std::exchange(has_teleported_, false); }

    // On the authority.

    /// After each tick. Returns whether the value is at rest. A value that a client predicts `must_be_exact`.
    bool record(const ServerClock& clock, bool must_be_exact);
    /// Says on either side whether an attachment moves the value. If it `is_derived`, all clients work it out for
    /// themselves, and it is sent only now and then.
    void set_attached(bool is_attached, bool is_derived);
    [[nodiscard]] bool is_attached() const { return is_attached_; }
    /// What clients are sent in place of the value. Null if that is the value itself.
    [[nodiscard]] const Lane* held_lanes() const { return held_.empty() ? nullptr : held_.data(); }
    /// Sends the exact value, as one that has stopped.
    void release_held_value(const ServerClock& clock);
    /// What that player drew when their view was at that tick.
    [[nodiscard]] Point seen_by(const Connection& viewer, const ServerClock& clock, double view) const;

    // On a client.

    void receive(ServerClock& clock, bool is_first);
    /// Starts from the current value, which for a placed actor comes from the level.
    void seed(const ServerClock& clock);

    /// The value to draw, including its fading errors.
    [[nodiscard]] Point shown(const ServerClock& clock) const;
    [[nodiscard]] Source source() const { return source_; }
    /// Draws that value in place of the updates. A change of source fades over in `handover` time.
    void drive(Source source, Point value, Seconds handover);
    /// Goes back to the updates, if that source is the present one.
    void release(Source source, Seconds handover);
    void add_error(Fades::Cause cause, Offset error, Seconds time_constant = Fades::usual_time);
    void clear_errors() { fades_.clear(); }
    /// The value without errors, as the updates have it at the view time.
    [[nodiscard]] Point from_updates(const ServerClock& clock) const;

private:
    [[nodiscard]] bool is_empty() const {
        return extrapolated_ ? extrapolated_->curve().is_empty() : track_.is_empty();
    }
    [[nodiscard]] Point at(const ServerClock& clock, double moment) const;
    [[nodiscard]] Point undisturbed(const ServerClock& clock) const;
    [[nodiscard]] std::array<Lane, max_lanes> lanes_of_value() const;
    void hold(std::span<const Lane> lanes, double tick);
    void restart(const ServerClock& clock, double tick);
    void report_gap(ServerClock& clock) const;
    void forget_old(const ServerClock& clock);

    Object* object_;
    const Property* property_;
    std::size_t index_;
    std::size_t marks_index_;

    // An extrapolated property uses the last of these in place of the first two.
    MotionMarks marks_;
    Track track_;
    std::unique_ptr<Extrapolated> extrapolated_;

    Point unrounded_{0};  ///< On the authority, as of the last tick.
    Point driven_{0};
    std::vector<Lane> held_;
    double held_at_ = 0;
    Fades fades_;
    Source source_ = Source::updates;
    bool is_attached_ = false;
    bool is_derived_ = false;
    bool has_teleported_ = false;
};

}  // namespace sheaf::detail
