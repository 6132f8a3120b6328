#pragma once

#include "smoothing/marks.hpp"
#include "smoothing/predicted_state.hpp"

#include <deque>

namespace sheaf::detail {

class Smoother;
struct SmoothedState;

/// Client-side prediction for one owned actor: sends its inputs, runs them ahead of the server, and replays them after
/// a correction. The predicted state is stored here. It is copied into the actor's properties only during `tick`, so at
/// all other times they hold exactly what the server sent.
class Predictor {
public:
    Predictor(Smoother& smoother, SmoothedState& state);

    void tick(Seconds delta);
    /// Writes the predicted value. Leaves `value` unchanged during a step, or while prediction is off.
    void read(const Property& wanted, void* value) const;

private:
    struct Pending {
        StampedInput input;
        PredictedState result;
    };

    void drop_acked();
    void reconcile(const PredictedState& server);
    void advance(Seconds delta);
    void take_step();
    void preview(double fraction);
    void send() const;

    /// Runs the step on the actor's properties.
    void run(const AnyInput& input, bool is_new) const;
    AnyInput held_input() const;
    const PredictedState& latest() const { return pending_.empty() ? confirmed_ : pending_.back().result; }
    double pace() const;

    Smoother& smoother_;
    SmoothedState& state_;
    Object& actor_;
    const InputStep& step_;
    std::uint64_t writable_bits_ = 0;

    std::uint8_t epoch_;
    std::uint32_t last_number_;
    std::deque<Pending> pending_;          ///< The inputs that the server has not acknowledged.
    PredictedState confirmed_;             ///< The prediction for the last acknowledged input.
    std::vector<std::uint8_t> teleports_;  ///< The server's count for each interpolated property, as last seen.
    double phase_ = 0;                     ///< How much of a tick has passed since the last step.
    bool has_results_ = false;             ///< False while prediction is off.
    bool is_stepping_ = false;
};

}  // namespace sheaf::detail
