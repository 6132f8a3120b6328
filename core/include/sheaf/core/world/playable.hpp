#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/object/tickable.hpp>

namespace sheaf {

/// The base of actors and components. Each begins play once and ends play once.
/// An actor begins before its components and ends after them.
class SHEAF_CORE_API Playable : public Tickable {
    SHEAF_CLASS(Playable, Tickable);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// True from the start of `on_begin_play` to the end of `on_end_play`.
    bool is_playing() const { return sheaf_playing_; }

protected:
    /// Runs on each side that has the object, with its initial values in place.
    virtual void on_begin_play() {}
    virtual void on_end_play(EndPlayReason /*reason*/) {}

    // For `Actor` and `Component`.
    void sheaf_begin_play();
    void sheaf_end_play(EndPlayReason reason);

private:
    bool sheaf_playing_ = false;
};

}  // namespace sheaf
