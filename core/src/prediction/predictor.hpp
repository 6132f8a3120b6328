#pragma once

#include "prediction/input_state.hpp"
#include "prediction/stand_ins.hpp"
#include "prediction/steps.hpp"
#include "prediction/stride.hpp"
#include "prediction/undo_log.hpp"

#include <sheaf/core/smoothing/smoothing.hpp>

#include <vector>

namespace sheaf::detail {

class Smoother;

/// A client's side of prediction. It sends the inputs of the actors that the client controls, and runs them ahead of
/// the server together with all else that it predicts. After a mismatch it rolls all of that back, and replays the
/// inputs.
///
/// The server ties those actors, so their properties always hold its state after one input: the one that the marks
/// name. Predicted values are kept beside the objects, and are in the properties only during `tick`.
class Predictor {
public:
    Predictor(Smoother& smoother, const Steps& steps) : smoother_(smoother), steps_(steps) {}

    void tick(Seconds delta);

    /// Call it before the actor is given input. A new owner starts from none.
    static void follow_owner(InputState& input);
    /// The object is about to be freed.
    void forget(const SmoothedState& state);

    [[nodiscard]] bool is_stepping() const { return is_stepping_; }
    [[nodiscard]] bool predicts(const Actor& actor) const;
    /// See `Step::spawn_predicted`.
    Actor* spawn(const Class& type, Actor& owner, FunctionRef<void(Actor&)> initialise);

    UndoLog& undo_log() { return undo_log_; }
    StandIns& stand_ins() { return stand_ins_; }

private:
    enum class Run : std::uint8_t { none, first, replay, preview };

    // The start of a frame.
    void list_controlled();
    void drop_acked();
    void list_actors();
    void list_bodies();
    void add_body(SmoothedState& state);

    void reconcile();
    /// A mismatch calls for a rollback, and adds a correction.
    void compare(const SmoothedState& state);
    void roll_back();

    void advance(Seconds delta, bool is_predicting);
    void take_step(bool is_predicting, double drawn_phase);
    void preview(double drawn_phase, bool has_room);
    /// Runs one tick on the properties. `age` counts back from the newest unacked input; a preview has none.
    void run(Run kind, std::size_t age);

    [[nodiscard]] double pace() const;
    /// How far the prediction is ahead of the view.
    [[nodiscard]] Seconds lead() const;
    void for_each_stride(FunctionRef<void(Stride&)> visit) const;

    Smoother& smoother_;
    const Steps& steps_;
    UndoLog undo_log_;
    StandIns stand_ins_;

    std::uint32_t last_number_ = 0;
    std::size_t unacked_ = 0;
    double phase_ = 0;  ///< How much of a tick has passed since the last step.

    std::vector<InputState*> controlled_;  ///< It is valid only during `tick`.
    std::vector<std::uint64_t> actors_;    ///< The serials of all that are predicted, sorted.
    std::vector<SmoothedState*> bodies_;   ///< Those with a `Prediction`, in the order of their steps.
    std::vector<Correction> corrections_;

    Run running_ = Run::none;
    bool is_stepping_ = false;
    bool has_results_ = true;  ///< False if some body lacks them, or they are wrong.
};

}  // namespace sheaf::detail
