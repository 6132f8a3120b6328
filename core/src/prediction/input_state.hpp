#pragma once

#include "smoothing/marks.hpp"

#include <sheaf/core/detail/input_step.hpp>
#include <sheaf/core/object/ref.hpp>
#include <sheaf/core/world/actor.hpp>

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Compares input numbers, which wrap around.
inline bool is_later_input(std::uint32_t number, std::uint32_t than) {
    return static_cast<std::int32_t>(number - than) > 0;
}

/// The inputs of one actor, on either side.
struct InputState {
    InputState(Object& owner, const InputStep& described);

    /// The input that the game has set, with its presses. Unless it is a preview, those are used up.
    StampedInput next(bool is_preview);
    void add_press(std::function<void(void*)> press);
    /// Forgets all that the last owner gave.
    void reset();

    // These write the two replicated members.
    void set_marks(const InputMarks& next_marks);

    void set_predicts(const std::vector<Ref<Actor>>& actors);

    Actor& actor;
    const InputStep& step;
    const AnyInput default_input;

    InputMarks marks;

    /// What else the owner's client predicts. Only the first of its actors lists that.
    std::vector<Ref<Actor>> predicts;

    AnyInput held;                    ///< Null means the default.
    std::optional<double> held_view;  ///< The view time when the game last gave input, until a step uses it.

    /// The last input without a press, with which other players' clients predict this actor. Null means the default.
    AnyInput last;

    /// What the running steps get. Null if they skip this actor.
    const void* current = nullptr;
    bool is_guessed = false;  ///< That is another player's input, on a client.

    // On the authority.
    std::uint32_t owner_id = 0;           ///< The connection that the inputs are from.
    std::optional<std::uint32_t> newest;  ///< The number of the last that has arrived from it.
    std::uint32_t ticks_unchanged = 0;    ///< Since `last` became another.

    // On a client.
    struct Unacked {
        StampedInput input;
        std::size_t bytes = 0;  ///< About what it takes in a call.
    };
    bool is_owned = false;
    bool was_acked = false;  ///< The server has taken an input of this owner.
    AnyInput last_acked;     ///< The last that it has taken.
    std::uint8_t epoch = 0;
    std::deque<Unacked> unacked;  ///< They are consecutive.
    std::string last_bytes;       ///< Of the newest, to tell a repeat.

private:
    std::size_t marks_index_;
    std::vector<std::function<void(void*)>> presses_;
};

}  // namespace sheaf::detail
