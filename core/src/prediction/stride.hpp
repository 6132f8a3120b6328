#pragma once

#include "smoothing/interpolated.hpp"

namespace sheaf::detail {

/// Draws one predicted property on its way from the last step's result to the next one's.
///
/// The next result is only a preview until its step is taken, and changes with the input. Suppose that a player turns
/// round late in a tick. The drawn value is then nearly a whole step out on the wrong side, and must not cross over in
/// one frame. So that difference becomes an error that fades.
///
/// Each function reads the property, which must hold the result in question.
class Stride {
public:
    explicit Stride(Interpolated& value) : value_(&value), teleports_(value.teleports()) {}

    /// A rollback has changed the last result.
    void correct();
    /// The next result is known. `phase` is how far towards it the last frame was drawn.
    void aim(double phase, Seconds tick_interval);
    /// That step is taken.
    void arrive();

    void draw(double phase, Seconds handover) const;
    void release(Seconds handover) const { value_->release(Interpolated::Source::prediction, handover); }
    /// Call it once a frame, after any `correct`.
    void forget_teleports();

private:
    [[nodiscard]] bool is_drawn() const { return value_->source() == Interpolated::Source::prediction; }

    Interpolated* value_;
    Point from_ = value_->exact();
    Point to_ = from_;
    std::uint8_t teleports_;  ///< The server's count, as last seen.
    bool is_jump_ = false;    ///< The next step teleports it.
};

}  // namespace sheaf::detail
