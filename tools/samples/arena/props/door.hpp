#pragma once

#include <sheaf/sheaf.hpp>

namespace arena {

/// Both sides load it from the level, so it costs nothing until somebody opens it.
class Door : public sheaf::Actor {
    SHEAF_CLASS(Door, sheaf::Actor);

public:
    static constexpr float reach = 3;

    sheaf::Replicated<bool> is_open = false;

    /// For the authority. It swings shut by itself.
    void open() {
        is_open = true;
        closing_.cancel();
        closing_ = set_timer(3s, [this] { is_open = false; });
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::is_open>("is_open");
    }

    /// A reload keeps the door open, but not its timer.
    void on_begin_play() override {
        if (has_authority() && is_restored() && is_open) open();
    }

    sheaf::Subscription closing_;
};

}  // namespace arena
