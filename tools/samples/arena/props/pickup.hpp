#pragma once

#include "ground.hpp"
#include "player/arena_pawn.hpp"
#include "props/door.hpp"

#include <string>

namespace arena {

/// Goes into the inventory of a pawn that comes near, and is back a while later.
class Pickup : public sheaf::Actor {
    SHEAF_CLASS(Pickup, sheaf::Actor);

public:
    static constexpr float reach = 1.5F;

    // The level's file sets these on both sides, so they need not replicate.
    std::string item = "gem";
    sheaf::Ref<Door> door;  ///< If there is one, it must be open.

    sheaf::Replicated<bool> available = true;

    bool is_locked() const { return door && !door->is_open; }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.field<&Self::item>("item");
        type.field<&Self::door>("door");
        type.property<&Self::available>("available");
    }

    void on_begin_play() override {
        if (!has_authority()) return;
        set_tick_interval(0.1s);
        // A reload does not carry the timer.
        if (is_restored() && !available) come_back_later();
    }

    void come_back_later() {
        set_timer(12s, [this] { available = true; });
    }

    void on_tick(sheaf::Seconds /*delta*/) override {
        if (!available || is_locked()) return;
        for (ArenaPawn* pawn : world()->actors<ArenaPawn>()) {
            if (distance_between(*this, *pawn) > reach || !pawn->collect(item)) continue;
            available = false;
            come_back_later();
            return;
        }
    }
};

}  // namespace arena
