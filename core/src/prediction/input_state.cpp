#include "prediction/input_state.hpp"

#include "world/engine_parts.hpp"

namespace sheaf::detail {

InputState::InputState(Object& owner, const InputStep& described)
    : actor(static_cast<Actor&>(owner)),
      step(described),
      default_input(described.make(nullptr)),

      marks_index_(owner.type().info().find_member(input_marks_name) - owner.type().info().properties.data()) {}

StampedInput InputState::next(bool is_preview) {
    if (presses_.empty()) return {.value = held ? held : default_input};
    const std::shared_ptr<void> pressed = step.make(held.get());
    for (const auto& press : presses_) press(pressed.get());
    if (!is_preview) presses_.clear();
    return {.value = pressed, .has_press = true};
}

void InputState::add_press(std::function<void(void*)> press) {
    // Nothing takes them while the game is paused, or if this side does not control the actor.
    constexpr std::size_t most_presses = 64;
    if (presses_.size() == most_presses) presses_.erase(presses_.begin());
    presses_.push_back(std::move(press));
}

void InputState::reset() {
    held = nullptr;
    presses_.clear();
    newest.reset();
    unacked.clear();
    was_acked = false;
    last_acked = nullptr;
}

void InputState::set_marks(const InputMarks& next_marks) {
    marks = next_marks;
    mark_property_dirty(actor, marks_index_);
}

void InputState::set_predicts(const std::vector<Ref<Actor>>& actors) {
    if (predicts == actors) return;
    predicts = actors;
    mark_property_dirty(actor, marks_index_ + 1);
}

}  // namespace sheaf::detail
