#include "base/raise.hpp"
#include "base/same_type.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/world/world.hpp>

#include <stdexcept>

namespace sheaf {

// What games and replication call to reach the `ServerStepper` and the `Predictor`.

namespace detail {
namespace {

/// The actor's input, ready to be set by its present owner.
InputState& input_for(Actor& actor, const std::type_info& type) {
    InputState* input = input_around(actor);
    if (input == nullptr || !is_same_type(*input->step.type, type))
        raise<std::logic_error>("{}: describe() lists no input() of that type", actor.type().class_name());
    Smoother& smoother = smoother_of(actor);
    actor.has_authority() ? smoother.server_stepper().follow_owner(*input) : Predictor::follow_owner(*input);
    return *input;
}

void set_predicted(Actor& actor, const Connection& connection, bool is_predicted) {
    if (!actor.has_authority()) raise<std::logic_error>("only the authority can say who predicts {}", actor.path());
    smoother_of(actor).server_stepper().set_predicted(actor, connection, is_predicted);
}

}  // namespace

void hold_input(Actor& actor, const std::type_info& type, AnyInput input) {
    InputState& state = input_for(actor, type);
    state.held = std::move(input);
    state.held_view = smoother_of(actor).view();
}

void press_input(Actor& actor, const std::type_info& type, std::function<void(void*)> press) {
    InputState& state = input_for(actor, type);
    state.add_press(std::move(press));
    state.held_view = smoother_of(actor).view();
}

void receive_input(Object& actor, std::uint8_t epoch, const StampedInput& input) {
    smoother_of(actor).server_stepper().receive(*smoothed_state_of(actor).input, epoch, input);
}

void receive_guess(Object& actor, AnyInput input) {
    smoothed_state_of(actor).input->last = std::move(input);
}

Actor* spawn_predicted(Actor* owner, const ClassKey& type, FunctionRef<void(Actor&)> initialise) {
    if (owner == nullptr) raise("a predicted {} needs an owner, whose player predicts it", type.name);
    const Class& spawned = owner->engine().parts().classes.get(type);
    Smoother& smoother = smoother_of(*owner);
    return owner->has_authority() ? &smoother.server_stepper().spawn(spawned, *owner, initialise)
                                  : smoother.predictor().spawn(spawned, *owner, initialise);
}

Object* adopt_predicted_spawn(const Class& type, const Object& level, std::uint32_t key) {
    return smoother_of(level).predictor().stand_ins().adopt(type, level, key);
}

}  // namespace detail

void Actor::predict_for(const Connection& connection) {
    detail::set_predicted(*this, connection, true);
}

void Actor::stop_predicting_for(const Connection& connection) {
    detail::set_predicted(*this, connection, false);
}

bool Actor::is_simulated() const {
    return has_authority() || detail::smoother_of(*this).predictor().predicts(*this);
}

}  // namespace sheaf
