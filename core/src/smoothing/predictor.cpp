#include "smoothing/predictor.hpp"

#include "base/raise.hpp"
#include "base/scope_exit.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/run_callback.hpp>

#include <algorithm>
#include <bit>

namespace sheaf::detail {
namespace {

/// Prediction pauses when this much input is unacknowledged.
constexpr Seconds longest_prediction{1};
constexpr double pace_per_spare_input = 0.02;
constexpr int most_spare_wanted = 2;
/// Just under 1, so that a frame of exactly one tick takes a step despite rounding.
constexpr double whole_tick = 1 - 1e-6;

template <class Visitor>
void for_each_drawn_prediction(SmoothedState& state, const Visitor& visit) {
    for (Interpolated& each : state.interpolated) {
        if (each.property().is_predicted) visit(each);
    }
}

}  // namespace

Predictor::Predictor(Smoother& smoother, SmoothedState& state)
    : smoother_(smoother),
      state_(state),
      actor_(state.object),
      step_(*actor_.type().info().input),
      epoch_(state.input_marks.epoch),
      last_number_(state.input_marks.taken) {
    for_each_predicted(actor_, [&](const Property& property, std::size_t /*lane*/) {
        writable_bits_ |= dirty_bit_of(&property - actor_.type().info().properties.data());
    });
}

void Predictor::tick(Seconds delta) {
    drop_acked();
    if (!smoother_.settings().is_predicting()) {
        has_results_ = false;
        for_each_drawn_prediction(state_, [](Interpolated& each) { each.stop_predicting(); });
        return advance(delta);
    }
    const PredictedState server = save_predicted(actor_);
    is_stepping_ = true;
    run_callback(actor_, "prediction", [&] {
        reconcile(server);
        advance(delta);
    });
    is_stepping_ = false;
    load_predicted(actor_, server);
}

void Predictor::drop_acked() {
    const InputMarks& marks = state_.input_marks;
    if (std::exchange(epoch_, marks.epoch) != marks.epoch || is_later_input(marks.taken, last_number_)) {
        pending_.clear();
        last_number_ = marks.taken;
        has_results_ = false;
    }
    for (; !pending_.empty() && !is_later_input(pending_.front().input.number, marks.taken); pending_.pop_front())
        confirmed_ = std::move(pending_.front().result);
}

void Predictor::reconcile(const PredictedState& server) {
    std::vector<std::uint8_t> teleports;
    for_each_drawn_prediction(state_, [&](const Interpolated& each) { teleports.push_back(each.marks.teleports); });
    std::swap(teleports, teleports_);
    const bool had_results = has_results_;
    if (had_results) load_predicted(actor_, latest());
    if (had_results && confirmed_ == server) return;

    std::vector<Point> before;
    for_each_drawn_prediction(state_, [&](const Interpolated& each) { before.push_back(each.exact()); });
    has_results_ = false;
    confirmed_ = server;
    load_predicted(actor_, server);
    for (Pending& each : pending_) {
        run(each.input.value, false);
        each.result = save_predicted(actor_);
        load_predicted(actor_, each.result);
    }
    has_results_ = true;

    if (had_results) smoother_.count_correction();
    std::size_t index = 0;
    for_each_drawn_prediction(state_, [&](Interpolated& each) {
        if (had_results)
            each.correct(before[index], teleports[index] != teleports_[index]);
        else
            each.move_prediction(1);
        ++index;
    });
}

/// The factor on the client's step rate. It steers the minimum length of the server's input queue to one or two.
double Predictor::pace() const {
    const int spare = state_.input_marks.spare;
    return 1 + pace_per_spare_input * (std::clamp(spare, 1, most_spare_wanted) - spare);
}

void Predictor::advance(Seconds delta) {
    const ServerClock& clock = smoother_.clock();
    const auto has_room = [&] {
        return static_cast<double>(pending_.size()) < std::max(8.0, clock.ticks_in(longest_prediction));
    };
    double from = phase_;
    // After a hitch, take no more steps than the server's queue holds, since it would drop the rest.
    phase_ += std::min(clock.ticks_in(delta) * pace(), std::max(2.0, clock.ticks_in(longest_input_queue)));
    while (phase_ >= whole_tick && !actor_.is_destroying()) {
        phase_ = std::max(phase_ - 1, 0.0);
        from = 0;
        if (has_room()) take_step();
        send();
    }
    if (has_results_ && has_room() && phase_ - from > 1 - whole_tick) preview((phase_ - from) / (1 - from));
}

AnyInput Predictor::held_input() const {
    return state_.held_input ? state_.held_input : step_.make_default();
}

void Predictor::take_step() {
    const double view = std::exchange(state_.held_view, std::nullopt).value_or(smoother_.view());
    Pending next{{last_number_ + 1, low_bits_of(view * view_stamps_per_tick), held_input()}, {}};
    if (has_results_) {
        run(next.input.value, true);
        next.result = save_predicted(actor_);
        load_predicted(actor_, next.result);
        for_each_drawn_prediction(state_, [](Interpolated& each) { each.move_prediction(1); });
        smoother_.count_predicted_step();
    }
    last_number_ = next.input.number;
    pending_.push_back(std::move(next));
}

/// Moves the drawn values towards the result of the next step, so that input shows in frames between steps.
void Predictor::preview(double fraction) {
    if (std::ranges::none_of(state_.interpolated, &Interpolated::is_predicting)) return;
    for_each_drawn_prediction(state_, [](Interpolated& each) { each.has_jumped = false; });
    run(held_input(), false);
    load_predicted(actor_, save_predicted(actor_));
    for_each_drawn_prediction(state_,
                              [&](Interpolated& each) { each.move_prediction(each.has_jumped ? 0 : fraction); });
}

void Predictor::send() const {
    std::vector<StampedInput> newest;
    for (std::size_t i = pending_.size() - std::min(pending_.size(), inputs_per_call); i < pending_.size(); ++i)
        newest.push_back(pending_[i].input);
    step_.send(actor_, epoch_, newest);
}

void Predictor::run(const AnyInput& input, bool is_new) const {
    const NetView view(actor_);
    const ScopeExit keep_bits([&view, before = view.take_dirty_bits()] { view.mark_dirty(before); });
    run_callback(actor_, "its input step", [&] {
        step_.run(actor_, input.get(), {smoother_.clock().interval(), is_new});
        if (const std::uint64_t stray = view.dirty_bits() & ~writable_bits_; stray != 0) {
            raise<std::logic_error>("it wrote {} on a client; make that predicted(), or ask has_authority() first",
                                    actor_.type().info().properties[std::countr_zero(stray)].name);
        }
    });
}

void Predictor::read(const Property& wanted, void* value) const {
    if (!has_results_ || is_stepping_) return;
    for_each_predicted(actor_, [&](const Property& property, std::size_t lane) {
        if (&property == &wanted) property.quantiser->restore(&latest()[lane], value);
    });
}

}  // namespace sheaf::detail
