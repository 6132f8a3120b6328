#include "prediction/steps.hpp"

#include "base/raise.hpp"
#include "base/same_type.hpp"
#include "base/scope_exit.hpp"
#include "world/engine_parts.hpp"

#include <bit>
#include <stdexcept>

namespace sheaf::detail {
namespace {

void start_step(const Step& step, UndoLog* undo_log) {
    if (undo_log != nullptr) undo_log->mode = step.is_new ? UndoLog::Mode::first_run : UndoLog::Mode::rerun;
}

/// On a client, an actor's own unpredicted property is nearly always written by mistake, so that is reported.
void run_checking_writes(const InputState& input, const Step& step) {
    const NetView view(input.actor);
    const ScopeExit keep_bits([&view, before = view.take_dirty_bits()] { view.mark_dirty(before); });
    input.step.run(input.actor, input.current, step);

    const std::vector<Property>& properties = input.actor.type().info().properties;
    std::uint64_t stray = view.dirty_bits();
    for_each_predicted(input.actor, [&](const Property& each, std::size_t /*lane*/) {
        stray &= ~dirty_bit_of(&each - properties.data());
    });
    if (stray != 0) {
        raise<std::logic_error>("it wrote {} on a client; make that predicted(), or ask has_authority() first",
                                properties[std::countr_zero(stray)].name);
    }
}

void run_input_step(const InputState& input, Step step, UndoLog* undo_log) {
    if (input.current == nullptr || !is_in_play(input.actor)) return;
    step.is_new = step.is_new && !input.is_guessed;
    start_step(step, undo_log);
    run_callback(input.actor, "its input step", [&] {
        undo_log != nullptr ? run_checking_writes(input, step) : input.step.run(input.actor, input.current, step);
    });
}

void run_own_step(Object& object, const ObjectStep& own, Step step, UndoLog* undo_log) {
    const InputState* input = input_around(object);
    if (!is_in_play(object) || (input != nullptr && input->current == nullptr)) return;
    if (own.input_type != nullptr && (input == nullptr || !is_same_type(*own.input_type, *input->step.type))) {
        return object.engine().parts().mistakes.report(
            object.type().class_name(),
            "its step takes an input that its actor does not, so it never runs; give both the same type");
    }
    step.is_new = step.is_new && (input == nullptr || !input->is_guessed);
    start_step(step, undo_log);
    run_callback(object, "its step", [&] { own.run(object, input != nullptr ? input->current : nullptr, step); });
}

}  // namespace

InputState* input_around(const Object& object) {
    const Actor* actor = actor_around(object);
    return actor != nullptr && NetView(*actor).is_smoothed() ? smoothed_state_of(*actor).input.get() : nullptr;
}

void Steps::add(SmoothedState& state) {
    const ClassInfo& info = state.object.type().info();
    if (info.input || info.step || info.has_predicted) bodies_[Lifecycle::serial(state.object)] = &state;
    if (info.world_step) with_world_step_[Lifecycle::serial(state.object)] = &state;
}

void Steps::remove(const SmoothedState& state) {
    bodies_.erase(Lifecycle::serial(state.object));
    with_world_step_.erase(Lifecycle::serial(state.object));
}

void Steps::run_bodies(std::span<SmoothedState* const> bodies, const Step& step, UndoLog* undo_log) {
    for (const SmoothedState* each : bodies) {
        if (each->input) run_input_step(*each->input, step, undo_log);
    }
    for (const SmoothedState* each : bodies) {
        if (const std::optional<ObjectStep>& own = each->object.type().info().step)
            run_own_step(each->object, *own, step, undo_log);
    }
}

void Steps::run_world(const Step& step, UndoLog* undo_log) const {
    if (with_world_step_.empty()) return;
    // As with `on_tick`, an object that a step creates waits for the next tick.
    const std::uint64_t youngest = with_world_step_.rbegin()->first;
    for (const auto& [serial, state] : with_world_step_) {
        Object& object = state->object;
        const std::optional<ObjectStep>& own = object.type().info().world_step;
        if (serial > youngest) break;
        if (!own || !is_in_play(object)) continue;
        start_step(step, undo_log);
        run_callback(object, "its world step", [&] { own->run(object, nullptr, step); });
    }
}

}  // namespace sheaf::detail
