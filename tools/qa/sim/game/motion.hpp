#pragma once

#include "game/piece.hpp"

#include <sheaf/serialize.hpp>

#include <cstdint>

namespace sim {

/// A runner's input.
struct Steering {
    int speed = 0;
    /// Pressed to fire a flare. Each press has another value.
    std::uint32_t shot = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(speed), CEREAL_NVP(shot));
    }
};

// The classes below are no pieces, since their values are not those of one tick, or are there before the server's. They
// share packets, ties and parents with pieces, and are compared by the dumps once the match has settled.

/// Flies on a curve, or is attached to another actor.
class Glider : public sheaf::Actor {
    SHEAF_CLASS(Glider, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    void fly();

    sheaf::Replicated<sheaf::Quat> orientation;
    float speed = 0;
};

/// A predicted spawn. It complains if a client adopts it as another shot's.
class Flare : public sheaf::Actor {
    SHEAF_CLASS(Flare, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_begin_play() override;
    void on_end_play(sheaf::EndPlayReason reason) override;
    void fly(const sheaf::Step& step);
    void complain(const std::string& complaint) const;

    std::uint32_t first_shot_ = 0;
    bool began_as_stand_in_ = false;
    int age_ = 0;

public:
    sheaf::Replicated<std::uint32_t> shot = 0;
};

}  // namespace sim
