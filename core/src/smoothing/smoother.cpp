#include "smoothing/smoother.hpp"

#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/connection.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

void for_each_interpolated_in(Object& object, FunctionRef<void(Interpolated&)> visit) {
    if (SmoothedState* state = NetView(object).smoothed_state()) std::ranges::for_each(state->interpolated, visit);
    for_each_inner(object, [&](Object& inner) { for_each_interpolated_in(inner, visit); });
}

}  // namespace

SmoothedState& smoothed_state_of(const Object& object) {
    return *NetView(object).smoothed_state();
}

SmoothedState& Smoother::add(Object& object) {
    SmoothedState& state = states_.try_emplace(states_.end(), Lifecycle::serial(object), object)->second;
    awake_.push_back(&state);
    if (NetView(object).is_class_default()) return state;
    steps_.add(state);
    attachments_.add_if_attachment(object);
    return state;
}

void Smoother::remove(const Object& object) {
    States::node_type node = states_.extract(Lifecycle::serial(object));
    steps_.remove(node.mapped());
    predictor_.forget(node.mapped());
    if (node.mapped().input) server_stepper_.forget(*node.mapped().input);
    // Its destructor may still write, and must not wake it.
    const bool is_listed = !NetView(object).is_at_rest();
    NetView(object).set_at_rest(false);
    node.mapped().is_removed = true;
    // The inputs may hold a module's code, which must not outlive its objects.
    node.mapped().input.reset();
    if (is_listed) removed_.push_back(std::move(node));
}

bool Smoother::is_client() const {
    return engine_.net_mode() == NetMode::client;
}

void Smoother::begin_tick(Seconds delta) {
    if (is_client()) {
        clock_.advance(delta);
        if (NetDriver* driver = engine_.parts().driver) driver->view_advanced();
    } else if (delta > Seconds(0)) {
        clock_.set_interval(delta);
        clock_.set_tick(clock_.newest() + 1);
    }
}

void Smoother::run_steps(Seconds delta) {
    if (steps_.empty() && attachments_.empty() && predictor_.stand_ins().empty()) return;
    // A client is the authority of the actors that it has spawned for itself.
    if (delta > Seconds(0)) server_stepper_.step(delta, !is_client());
    if (!is_client()) return;
    predictor_.tick(delta);
    attachments_.draw();
}

void Smoother::end_tick() {
    attachments_.follow_parents();
    if (!is_client()) server_stepper_.end_tick();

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
    bool is_at_rest = true;
    for (Interpolated& each : state.interpolated) {
        if (is_client()) {
            each.seed(clock_);
        } else {
            run_callback(state.object, each.property().name,
                         [&] { is_at_rest = each.record(clock_, state.is_predicted_remotely) && is_at_rest; });
        }
    }
    return is_at_rest;
}

void Smoother::release_held_values() {
    for (std::size_t index = 0; index < awake_.size(); ++index) {  // NOLINT(modernize-loop-convert): it may grow
        if (!awake_[index]->is_removed) release_held_values(*awake_[index]);
    }
}

void Smoother::release_held_values(SmoothedState& state) {
    for (Interpolated& each : state.interpolated) {
        if (each.held_lanes() == nullptr) continue;
        run_callback(state.object, each.property().name,
                     [&] { each.release_held_value(smoother_of(state.object).clock()); });
    }
}

void Smoother::change_delay(Object& actor, std::uint16_t tick, double delay) {
    // A late call changes what has been drawn already, and that difference fades.
    std::vector<std::pair<Interpolated*, Point>> drawn;
    for_each_interpolated_in(actor, [&](Interpolated& each) {
        if (each.source() == Interpolated::Source::updates) drawn.emplace_back(&each, each.from_updates(clock_));
    });
    smoothed_state_of(actor).delay.change(unwrap(tick, clock_.received()), delay);
    for (const auto& [each, before] : drawn)
        each->add_error(Fades::Cause::correction,
                        offset_between(each->property().format, each->from_updates(clock_), before));
}

double Smoother::view_of(const Connection& viewer) const {
    constexpr double least_view_delay = 2;
    double lag = 2 - clock_.fraction();
    if (!viewer.is_local()) {
        const std::optional<double> stated = server_stepper_.view_lag_of(viewer);
        lag = stated ? *stated : clock_.ticks_in(viewer.stats().round_trip) + least_view_delay;
    }
    return clock_.newest() - std::clamp(lag, 0.0, clock_.ticks_in(settings_.max_rewind()));
}

}  // namespace sheaf::detail
