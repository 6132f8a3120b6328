#pragma once

#include "scene/script.hpp"

#include <sheaf/sheaf.hpp>

#include <cstdint>
#include <functional>
#include <string>

// The game that the scenes play. It uses nothing but the public SDK.
namespace sheaf::bench {

/// Everybody sees it.
class Walker : public Actor {
    SHEAF_CLASS(Walker, Actor);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<std::uint8_t> yaw;
    Replicated<std::uint8_t> health;
    Replicated<std::uint8_t> team;
    Replicated<std::string> nickname;

    ActorState state() const;
    void set_state(const ActorState& state);
    void make(const Move& move, const Script& script);

protected:
    void on_moved();
};

/// Seen from nearby.
class LocalWalker : public Walker {
    SHEAF_CLASS(LocalWalker, Walker);
    static void describe(ClassBuilder<Self>& type);
};

/// The same on the wide field.
class WideWalker : public LocalWalker {
    SHEAF_CLASS(WideWalker, LocalWalker);
    static void describe(ClassBuilder<Self>& type);
};

/// Tells of each update that reaches a client: for a walker, its arrival or its new position.
class UpdateWatch : public GameInstanceSubsystem {
    SHEAF_CLASS(UpdateWatch, GameInstanceSubsystem);

public:
    std::function<void()> on_update;

    static void note(const Object& updated);
};

SHEAF_DECLARE_MODULE(walkers);

}  // namespace sheaf::bench
