#include "smoothing/smoother.hpp"

#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/actor.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

bool is_in_play(const Object& object) {
    return Lifecycle::stage(object) == LifeStage::started;
}

void mark_input_dirty(Object& actor) {
    const ClassInfo& info = actor.type().info();
    mark_property_dirty(actor, info.find_member(input_marks_name) - info.properties.data());
}

}  // namespace

SmoothedState& smoothed_state_of(const Object& object) {
    return *NetView(object).smoothed_state();
}

SmoothedState& Smoother::add(Object& object) {
    States& states = object.type().info().input ? with_input_ : without_input_;
    SmoothedState& state = states.try_emplace(states.end(), Lifecycle::serial(object), object)->second;
    awake_.push_back(&state);
    return state;
}

void Smoother::remove(const Object& object) {
    States::node_type node =
        (object.type().info().input ? with_input_ : without_input_).extract(Lifecycle::serial(object));
    // Its destructor may still write, and must not wake it.
    const bool is_listed = !NetView(object).is_at_rest();
    NetView(object).set_at_rest(false);
    node.mapped().is_removed = true;
    if (is_listed) removed_.push_back(std::move(node));
}

bool Smoother::is_client() const {
    return engine_.net_mode() == NetMode::client;
}

void Smoother::begin_tick(Seconds delta) {
    if (is_client()) return clock_.advance(delta);
    if (delta == Seconds(0)) return;
    clock_.set_interval(delta);
    clock_.set_tick(clock_.newest() + 1);
}

void Smoother::step_actors(Seconds delta) {
    // As with `on_tick`, an actor that a step spawns waits for the next tick.
    const std::uint64_t youngest = engine_.parts().last_serial;
    for (auto& [serial, each] : with_input_) {
        SmoothedState& state = each;
        if (serial > youngest) break;
        if (!is_in_play(state.object)) continue;
        run_callback(state.object, "its input step", [&] {
            follow_owner(state);
            if (state.predictor) state.predictor->tick(delta);
            if (state.object.has_authority() && delta > Seconds(0)) step_with_authority(state, delta);
        });
    }
}

void Smoother::end_tick() {
    // A game's quantiser may write, and so add to the list.
    std::size_t kept = 0;
    for (std::size_t index = 0; index < awake_.size(); ++index) {  // NOLINT(modernize-loop-convert)
        SmoothedState& state = *awake_[index];
        if (state.is_removed) continue;
        if (is_in_play(state.object) && record(state))
            NetView(state.object).set_at_rest(true);
        else
            awake_[kept++] = &state;
    }
    awake_.resize(kept);
    removed_.clear();
}

bool Smoother::record(SmoothedState& state) {
    // An input's owner may change with no write to the actor.
    bool is_at_rest = !state.object.type().info().input;
    if (!is_at_rest) follow_owner(state);
    for (Interpolated& each : state.interpolated) {
        if (is_client()) {
            each.seed();
        } else {
            run_callback(state.object, each.property().name, [&] { each.record(clock_); });
            is_at_rest = is_at_rest && each.marks.still == MotionMarks::at_rest;
        }
    }
    return is_at_rest;
}

void Smoother::follow_owner(SmoothedState& state) {
    const auto& actor = static_cast<const Actor&>(state.object);
    if (!actor.has_authority()) {
        if (actor.is_locally_owned() == (state.predictor != nullptr)) return;
        state.predictor = actor.is_locally_owned() ? std::make_unique<Predictor>(*this, state) : nullptr;
        for (Interpolated& each : state.interpolated) each.stop_predicting();
    } else {
        const Connection* owner = actor.owning_connection();
        const std::uint32_t id = owner != nullptr ? owner->id() : 0;
        if (std::exchange(state.owner_id, id) == id) return;
        state.queue = owner != nullptr && !owner->is_local() ? std::make_unique<InputQueue>() : nullptr;
        state.input_marks = {.epoch = static_cast<std::uint8_t>(state.input_marks.epoch + 1)};
        mark_input_dirty(state.object);
    }
    state.held_input = nullptr;
}

void Smoother::hold(SmoothedState& state, AnyInput input) {
    follow_owner(state);
    state.held_input = std::move(input);
    state.held_view = view();
}

void Smoother::receive(SmoothedState& state, std::uint8_t epoch, StampedInput input) {
    follow_owner(state);
    if (state.queue && epoch == state.input_marks.epoch) state.queue->push(std::move(input), clock_);
}

void Smoother::step_with_authority(SmoothedState& state, Seconds delta) {
    auto& actor = static_cast<Actor&>(state.object);
    AnyInput input = state.held_input;
    if (state.queue) {
        const std::optional<StampedInput> next = state.queue->take(clock_, state.input_marks);
        mark_input_dirty(actor);
        if (!next) return;
        input = next->value;
        const double view = unwrap(next->view, clock_.newest() * view_stamps_per_tick) / view_stamps_per_tick;
        if (input) actor.owning_connection()->view_lag_ = clock_.newest() - view;
    }
    const InputStep& step = *actor.type().info().input;
    if (!input) input = step.make_default();

    // Quantise before and after the step, because the client predicts from quantised values.
    load_predicted(actor, save_predicted(actor));
    run_callback(actor, "its input step", [&] { step.run(actor, input.get(), {delta, true}); });
    load_predicted(actor, save_predicted(actor));
}

double Smoother::view_of(const Connection& viewer) const {
    constexpr double least_view_delay = 2;
    double lag = 2 - clock_.fraction();
    if (!viewer.is_local())
        lag = viewer.view_lag_ ? *viewer.view_lag_ : clock_.ticks_in(viewer.stats().round_trip) + least_view_delay;
    return clock_.newest() - std::clamp(lag, 0.0, clock_.ticks_in(settings_.max_rewind()));
}

}  // namespace sheaf::detail
