#pragma once

#include "prediction/predictor.hpp"
#include "prediction/server_stepper.hpp"
#include "smoothing/attachments.hpp"
#include "smoothing/smoothed_state.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/smoothing/smoothing.hpp>

#include <map>
#include <vector>

namespace sheaf::detail {

/// Drives interpolation, attachments and steps for one engine. It knows only the objects whose classes opt in.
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
    void run_steps(Seconds delta);
    void end_tick();

    /// See `Interpolated::release_held_value`. The first is for all objects.
    void release_held_values();
    static void release_held_values(SmoothedState& state);
    /// On a client: the server has changed the actor's `DelaySchedule`.
    void change_delay(Object& actor, std::uint16_t tick, double delay);

    Smoothing& settings() { return settings_; }
    [[nodiscard]] const Engine& engine() const { return engine_; }
    [[nodiscard]] bool is_client() const;
    ServerClock& clock() { return clock_; }
    ServerStepper& server_stepper() { return server_stepper_; }
    Predictor& predictor() { return predictor_; }
    Attachments& attachments() { return attachments_; }

    /// The time, in ticks, that this side draws, and the time that a player was drawing at their last input.
    [[nodiscard]] double view() const { return settings_.is_interpolating() ? clock_.view() : clock_.newest(); }
    [[nodiscard]] double view_of(const Connection& viewer) const;

    void count_predicted_step() { ++settings_.predicted_steps_; }
    void count_correction() { ++settings_.corrections_; }

private:
    /// Returns whether the object is now at rest.
    bool record(SmoothedState& state);

    Engine& engine_;
    Smoothing settings_{*this};
    ServerClock clock_;

    using States = std::map<std::uint64_t, SmoothedState>;
    States states_;  ///< By serial.
    /// Those that the end of the tick visits. The others cost nothing.
    std::vector<SmoothedState*> awake_;
    /// The states of freed objects that `awake_` still lists.
    std::vector<States::node_type> removed_;

    Steps steps_;
    ServerStepper server_stepper_{clock_, steps_};
    Predictor predictor_{*this, steps_};
    Attachments attachments_;
};

}  // namespace sheaf::detail
