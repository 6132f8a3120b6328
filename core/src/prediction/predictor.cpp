#include "prediction/predictor.hpp"

#include "base/scope_exit.hpp"
#include "prediction/input_sender.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/run_callback.hpp>

#include <algorithm>
#include <tuple>

namespace sheaf::detail {
namespace {

constexpr double pace_per_spare_input = 0.02;
/// Just under 1, so that a frame of exactly one tick takes a step despite rounding.
constexpr double whole_tick = 1 - 1e-6;
constexpr Seconds longest_handover{0.5};

/// Whether the server keeps this client's copy up to date.
bool is_sent(const Object& object) {
    return NetView(object).record() != nullptr;
}

/// The server steps its actors in order of creation. That is the order of their GUIDs, with the placed ones first.
auto place_among_steps(const SmoothedState* state) {
    const Actor& actor = *actor_around(state->object);
    const NetGuid guid = actor.net_guid();
    return std::tuple(!guid, !guid.is_static(), guid.value, Lifecycle::serial(actor), Lifecycle::serial(state->object));
}

/// The input with which a controlled actor stepped. It has had none from before it was this client's.
const void* input_at(const InputState& input, std::size_t age) {
    const std::size_t count = input.unacked.size();
    return (age < count ? input.unacked[count - 1 - age].input.value : input.default_input).get();
}

/// Call it before the rollback, which replaces the predicted values.
void report_correction(const Correction& correction) {
    NetDriver* driver = driver_of(correction.object);
    if (driver == nullptr) return;
    const Prediction& prediction = *smoothed_state_of(correction.object).prediction;
    const InputState* input = input_around(correction.object);
    for_each_predicted(correction.object, [&](const Property& property, std::size_t lane) {
        if (property.name != correction.property) return;
        CorrectionEvent event{correction.object,        property,
                              correction.distance,      &prediction.confirmed[lane],
                              &prediction.server[lane], correction.input};
        if (input != nullptr && input->is_owned && input->was_acked) {
            event.input_type = input->step.value_type;
            event.input = (input->last_acked ? input->last_acked : input->default_input).get();
        }
        driver->prediction_corrected(event);
    });
}

}  // namespace

void Predictor::tick(Seconds delta) {
    const bool is_predicting = smoother_.settings().is_predicting();
    list_controlled();
    const Seconds handover = lead();
    drop_acked();
    if (!is_predicting) stand_ins_.remove_through(last_number_, StandInEvent::Kind::switched_off);
    actors_.clear();
    if (is_predicting) list_actors();
    for (SmoothedState* each : bodies_) {
        const Actor* actor = actor_around(each->object);
        if (actor != nullptr && predicts(*actor) && is_in_play(each->object) &&
            (is_sent(each->object) || !each->object.is_replicated()))
            continue;
        for (const Stride& stride : each->prediction->strides) stride.release(handover);
        each->prediction.reset();
    }
    std::erase_if(bodies_, [](const SmoothedState* each) { return !each->prediction; });
    if (controlled_.empty()) return;

    // A game's quantisers run in here too.
    const Actor& first = controlled_.front()->actor;
    is_stepping_ = true;
    const bool is_whole = run_callback(first, "prediction", [&] {
        if (is_predicting) reconcile();
        advance(delta, is_predicting);
    });
    has_results_ = is_whole;
    is_stepping_ = false;

    for (const SmoothedState* each : bodies_) {
        const Prediction& prediction = *each->prediction;
        run_callback(first, "prediction", [&] {
            load_predicted(each->object, is_sent(each->object) ? prediction.server : prediction.latest());
        });
        for (const Stride& stride : prediction.strides) stride.draw(phase_, lead());
    }
    for (const Correction& each : std::exchange(corrections_, {}))
        run_callback(each.object, "a handler of its correction", [&] { smoother_.settings().corrected.emit(each); });
}

void Predictor::follow_owner(InputState& input) {
    const bool is_owned = input.actor.is_locally_owned() && is_sent(input.actor);
    if (std::exchange(input.is_owned, is_owned) != is_owned) input.reset();
    if (std::exchange(input.epoch, input.marks.epoch) != input.marks.epoch) input.unacked.clear();
}

void Predictor::forget(const SmoothedState& state) {
    if (state.prediction) std::erase(bodies_, &state);
}

bool Predictor::predicts(const Actor& actor) const {
    return std::ranges::binary_search(actors_, Lifecycle::serial(actor)) && !Lifecycle::is_unlisted(actor);
}

Seconds Predictor::lead() const {
    const ServerClock& clock = smoother_.clock();
    return std::min(clock.interval() * (static_cast<double>(unacked_) + 1 + clock.newest() - clock.view()),
                    longest_handover);
}

void Predictor::for_each_stride(FunctionRef<void(Stride&)> visit) const {
    for (const SmoothedState* each : bodies_) std::ranges::for_each(each->prediction->strides, visit);
}

// The start of a frame

void Predictor::list_controlled() {
    controlled_.clear();
    for (const auto& [serial, state] : steps_.bodies()) {
        if (!state->input || state->object.has_authority() || !is_in_play(state->object)) continue;
        follow_owner(*state->input);
        if (state->input->is_owned) controlled_.push_back(state->input.get());
    }
}

void Predictor::drop_acked() {
    unacked_ = 0;
    for (const InputState* input : controlled_) {
        // The server has taken inputs that this client knows nothing of, so the numbers go on from those.
        if (!is_later_input(input->marks.taken, last_number_)) continue;
        last_number_ = input->marks.taken;
        for (InputState* each : controlled_) each->unacked.clear();
    }
    for (InputState* input : controlled_) {
        for (; !input->unacked.empty() && !is_later_input(input->unacked.front().input.number, input->marks.taken);
             input->unacked.pop_front()) {
            input->was_acked = true;
            input->last_acked = std::move(input->unacked.front().input.value);
        }
        unacked_ = std::max(unacked_, input->unacked.size());
    }
    for (const SmoothedState* each : bodies_) each->prediction->drop_acked(unacked_);
    stand_ins_.remove_through(last_number_ - static_cast<std::uint32_t>(unacked_), StandInEvent::Kind::unconfirmed);
}

void Predictor::list_actors() {
    std::vector<const Actor*> actors;
    stand_ins_.list(actors);
    for (const InputState* input : controlled_) {
        actors.push_back(&input->actor);
        for (const Ref<Actor>& each : input->predicts) {
            if (each && is_sent(*each)) actors.push_back(each.get());
        }
    }
    for (const Actor* each : actors) actors_.push_back(Lifecycle::serial(*each));
    std::ranges::sort(actors_);
}

void Predictor::list_bodies() {
    const std::size_t known = bodies_.size();
    for (const auto& [serial, state] : steps_.bodies()) {
        const Object& object = state->object;
        if (state->prediction || !is_in_play(object) || (object.is_replicated() && !is_sent(object))) continue;
        if (const Actor* actor = actor_around(object); actor != nullptr && predicts(*actor)) add_body(*state);
    }
    if (bodies_.size() == known) return;
    has_results_ = false;
    std::ranges::sort(bodies_, {}, place_among_steps);
}

void Predictor::add_body(SmoothedState& state) {
    auto prediction = std::make_unique<Prediction>();
    prediction->confirmed = save_predicted(state.object);
    for (Interpolated& each : state.interpolated) {
        if (each.property().is_predicted) prediction->strides.emplace_back(each);
    }
    state.prediction = std::move(prediction);
    bodies_.push_back(&state);
}

// Rollback

void Predictor::reconcile() {
    list_bodies();
    for (const SmoothedState* each : bodies_) {
        if (!is_sent(each->object)) continue;
        each->prediction->server = save_predicted(each->object);
        compare(*each);
    }

    // Until its first input arrives, the server steps an actor by itself, which no client can foresee.
    if (std::ranges::none_of(controlled_, &InputState::was_acked)) corrections_.clear();
    if (!corrections_.empty()) smoother_.count_correction();
    std::ranges::for_each(corrections_, report_correction);

    if (!has_results_) {
        roll_back();
    } else {
        for (const SmoothedState* each : bodies_) load_predicted(each->object, each->prediction->latest());
    }
    for_each_stride([](Stride& each) { each.forget_teleports(); });
}

void Predictor::compare(const SmoothedState& state) {
    const Prediction& prediction = *state.prediction;
    if (prediction.confirmed == prediction.server) return;
    const bool is_owned = actor_around(state.object)->is_locally_owned();
    const auto is_attached = [&](const Property& property) {
        return std::ranges::any_of(state.interpolated, [&](const Interpolated& each) {
            return &each.property() == &property && each.is_attached();
        });
    };
    for_each_predicted(state.object, [&](const Property& property, std::size_t lane) {
        // This client may not be sent all of another player's state.
        if (!is_owned && property.visibility.visibility != Visibility::everyone) return;
        const double distance = distance_between_lanes(property, &prediction.confirmed[lane], &prediction.server[lane]);
        if (distance <= property.prediction_tolerance) return;
        has_results_ = false;
        // No step foresees where an attachment takes the actor, and it is not drawn from the prediction.
        if (!is_attached(property))
            corrections_.push_back(
                {state.object, property.name, distance, last_number_ - static_cast<std::uint32_t>(unacked_)});
    });
}

void Predictor::roll_back() {
    for (const SmoothedState* each : bodies_) {
        Prediction& prediction = *each->prediction;
        if (is_sent(each->object)) prediction.confirmed = prediction.server;
        prediction.results.clear();
        load_predicted(each->object, prediction.confirmed);
    }
    stand_ins_.begin_replay();
    const ScopeExit finish([this] { stand_ins_.end_replay(); });
    for (std::size_t age = unacked_; age-- > 0;) run(Run::replay, age);
    for_each_stride([](Stride& each) { each.correct(); });
}

// New steps

/// The factor on the client's step rate. It steers the minimum length of the server's input queue to one or two. A
/// world step does not wait for a late input as an actor's does, so then one more is kept in reserve.
double Predictor::pace() const {
    const int least = steps_.has_world_step() ? 2 : 1;
    const int spare = controlled_.front()->marks.spare;
    return 1 + pace_per_spare_input * (std::clamp(spare, least, least + 1) - spare);
}

void Predictor::advance(Seconds delta, bool is_predicting) {
    const ServerClock& clock = smoother_.clock();
    const auto has_room = [&] { return static_cast<double>(unacked_) < clock.history(); };
    double drawn_phase = phase_;
    // After a hitch, take no more steps than the server's queue holds, since it would drop the rest.
    phase_ += std::min(clock.ticks_in(delta) * pace(), std::max(2.0, clock.ticks_in(longest_input_queue)));
    const bool is_due = phase_ >= whole_tick;
    while (phase_ >= whole_tick) {
        phase_ = std::max(phase_ - 1, 0.0);
        if (!has_room()) continue;
        take_step(is_predicting, std::exchange(drawn_phase, 0));
    }
    for (const InputState* input : controlled_) {
        if (is_due && !input->actor.is_destroying()) send_unacked(*input);
    }
    if (is_predicting && (phase_ > 1 - whole_tick || drawn_phase > 0)) preview(drawn_phase, has_room());
}

void Predictor::take_step(bool is_predicting, double drawn_phase) {
    ++last_number_;
    ++unacked_;
    for (InputState* input : controlled_) {
        StampedInput next = input->next(false);
        next.number = last_number_;
        next.view = low_bits_of(std::exchange(input->held_view, std::nullopt).value_or(smoother_.view()) *
                                view_stamps_per_tick);
        add_unacked(*input, std::move(next));
    }
    if (!is_predicting) return;
    run(Run::first, 0);
    smoother_.count_predicted_step();
    for_each_stride([&](Stride& each) {
        each.aim(drawn_phase, smoother_.clock().interval());
        each.arrive();
    });
}

/// Runs the next step on trial, so that input shows in the frames between steps.
void Predictor::preview(double drawn_phase, bool has_room) {
    if (std::ranges::all_of(bodies_, [](const SmoothedState* each) { return each->prediction->strides.empty(); }))
        return;
    if (has_room) run(Run::preview, 0);
    for_each_stride([&](Stride& each) { each.aim(drawn_phase, smoother_.clock().interval()); });
}

void Predictor::run(Run kind, std::size_t age) {
    std::vector<SmoothedState*> present;
    std::vector<AnyInput> previews;
    for (SmoothedState* each : bodies_) {
        if (!predicts(*actor_around(each->object))) continue;
        present.push_back(each);
        InputState* input = each->input.get();
        if (input == nullptr) continue;
        input->is_guessed = !input->is_owned;

        if (input->is_guessed)
            input->current = (input->last ? input->last : input->default_input).get();
        else
            input->current =
                kind == Run::preview ? previews.emplace_back(input->next(true).value).get() : input_at(*input, age);
    }

    stand_ins_.start_input(last_number_ - static_cast<std::uint32_t>(age));
    running_ = kind;
    const Step step{smoother_.clock().interval(), kind == Run::first};
    Steps::run_bodies(present, step, &undo_log_);
    steps_.run_world(step, &undo_log_);
    running_ = Run::none;
    undo_log_.undo_all();

    for (const SmoothedState* each : bodies_) {
        PredictedState result = predicts(*actor_around(each->object)) ? save_predicted(each->object) : PredictedState();
        load_predicted(each->object, result.empty() ? each->prediction->confirmed : result);
        if (kind == Run::preview) continue;
        each->prediction->results.resize(unacked_ - 1 - age);
        each->prediction->results.push_back(std::move(result));
    }
}

Actor* Predictor::spawn(const Class& type, Actor& owner, FunctionRef<void(Actor&)> initialise) {
    if ((running_ != Run::first && running_ != Run::replay) || !owner.is_locally_owned() || !type.replicates())
        return nullptr;
    const std::uint64_t youngest = owner.engine().parts().last_serial;
    const ScopeExit resume([this, mode = std::exchange(undo_log_.mode, UndoLog::Mode::off)] { undo_log_.mode = mode; });
    Actor& actor = stand_ins_.spawn(type, owner, initialise);
    if (Lifecycle::serial(actor) <= youngest) return &actor;

    actors_.insert(std::ranges::upper_bound(actors_, Lifecycle::serial(actor)), Lifecycle::serial(actor));
    for (auto each = steps_.bodies().upper_bound(youngest); each != steps_.bodies().end(); ++each) {
        if (actor_around(each->second->object) == &actor) add_body(*each->second);
    }
    return &actor;
}

}  // namespace sheaf::detail
