#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/world/playable.hpp>

namespace sheaf {

/// A part of an actor. Its outer is that actor.
class SHEAF_CORE_API Component : public Playable {
    SHEAF_CLASS(Component, Playable);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// Its outer.
    Actor& actor() const;

protected:
    /// Called before the component's begin of play, and before the actor's if the actor has not begun play yet.
    virtual void on_register() {}
    /// After end of play.
    virtual void on_unregister() {}

    // For Sheaf's own subclasses.
    void sheaf_life_begins() override;
    void sheaf_life_ends(EndPlayReason reason) override;

private:
    friend class Actor;

    void sheaf_ensure_registered();

    bool sheaf_registered_ = false;
};

}  // namespace sheaf
