#pragma once

#include "smoothing/smoothed_state.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/smoothing/smoothing.hpp>

#include <map>
#include <vector>

namespace sheaf::detail {

/// Drives interpolation and input steps for one engine. It knows only the objects whose classes opt in.
class Smoother {
public:
    explicit Smoother(Engine& engine) : engine_(engine) {}

    SmoothedState& add(Object& object);
    void remove(const Object& object);
    /// An object that was at rest has been written.
    void wake(const Object& object) {
        NetView(object).set_at_rest(false);
        awake_.push_back(NetView(object).smoothed_state());
    }

    void begin_tick(Seconds delta);
    void step_actors(Seconds delta);
    void end_tick();

    void hold(SmoothedState& state, AnyInput input);
    void receive(SmoothedState& state, std::uint8_t epoch, StampedInput input);

    Smoothing& settings() { return settings_; }
    const Engine& engine() const { return engine_; }
    ServerClock& clock() { return clock_; }
    /// The time, in ticks, that this side draws, and the time that a player was drawing at their last input.
    double view() const { return settings_.is_interpolating() ? clock_.view() : clock_.newest(); }
    double view_of(const Connection& viewer) const;

    void count_predicted_step() { ++settings_.predicted_steps_; }
    void count_correction() { ++settings_.corrections_; }

private:
    bool is_client() const;
    /// Returns whether the object is now at rest.
    bool record(SmoothedState& state);
    void follow_owner(SmoothedState& state);
    void step_with_authority(SmoothedState& state, Seconds delta);

    Engine& engine_;
    Smoothing settings_{*this};
    ServerClock clock_;
    using States = std::map<std::uint64_t, SmoothedState>;
    /// By serial, so in order of creation. Only those with an input are stepped.
    States with_input_;
    States without_input_;
    /// Those that the end of the tick visits. The others cost nothing.
    std::vector<SmoothedState*> awake_;
    /// The states of freed objects that `awake_` still lists.
    std::vector<States::node_type> removed_;
};

}  // namespace sheaf::detail
