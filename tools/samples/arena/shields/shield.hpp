#pragma once

#include "player/arena_pawn.hpp"

#include <algorithm>

// The feature `shields` adds these to every pawn while it is active. The pawn knows nothing of them.
namespace arena {

/// Takes damage in the pawn's place, and recharges.
class ShieldComponent : public sheaf::PawnComponent {
    SHEAF_CLASS(ShieldComponent, sheaf::PawnComponent);

public:
    static constexpr int full_charge = 50;

    sheaf::Replicated<int> charge = full_charge;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().within<ArenaPawn>();
        type.property<&Self::charge>("charge").range(0, full_charge);
    }

    // The subscription and the timer end with this component, so there is nothing to undo.
    void on_begin_play() override {
        if (!has_authority()) return;
        pawn<ArenaPawn>()->taking_damage.subscribe(*this, [this](int& damage) { absorb(damage); });
        set_repeating_timer(1s, [this] { charge = std::min(charge + 10, full_charge); });
    }

    void absorb(int& damage) {
        const int absorbed = std::min(damage, *charge);
        charge -= absorbed;
        damage -= absorbed;
    }
};

/// What a renderer would draw. A dedicated server has none.
class ShieldGlow : public sheaf::PawnComponent {
    SHEAF_CLASS(ShieldGlow, sheaf::PawnComponent);

public:
    /// From 0 to 1.
    float brightness() const {
        const auto* shield = actor().component<ShieldComponent>();
        return shield != nullptr ? static_cast<float>(shield->charge) / ShieldComponent::full_charge : 0;
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) { type.client_only(); }
};

}  // namespace arena
