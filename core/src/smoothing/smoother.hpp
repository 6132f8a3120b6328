#pragma once

#include "smoothing/smoothed_state.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/smoothing/smoothing.hpp>

#include <map>

namespace sheaf::detail {

/// Drives interpolation and input steps for one engine. It knows only the objects whose classes opt in.
class Smoother {
public:
    explicit Smoother(Engine& engine) : engine_(engine) {}

    void add(Object& object) { states_.try_emplace(Lifecycle::serial(object), object); }
    void remove(const Object& object) { states_.erase(Lifecycle::serial(object)); }
    SmoothedState& state_for(const Object& object) { return states_.at(Lifecycle::serial(object)); }

    void begin_tick(Seconds delta);
    void step_actors(Seconds delta);
    void end_tick();

    void hold(SmoothedState& state, AnyInput input);
    void receive(SmoothedState& state, std::uint8_t epoch, StampedInput input);

    Smoothing& settings() { return settings_; }
    ServerClock& clock() { return clock_; }
    /// The time, in ticks, that this side draws, and the time that a player was drawing at their last input.
    double view() const { return settings_.is_interpolating() ? clock_.view() : clock_.newest(); }
    double view_of(const Connection& viewer) const;

    void count_predicted_step() { ++settings_.predicted_steps_; }
    void count_correction() { ++settings_.corrections_; }

private:
    bool is_client() const;
    void follow_owner(SmoothedState& state);
    void step_with_authority(SmoothedState& state, Seconds delta);

    Engine& engine_;
    Smoothing settings_{*this};
    ServerClock clock_;
    std::map<std::uint64_t, SmoothedState> states_;  ///< By serial, so in order of creation.
};

}  // namespace sheaf::detail
