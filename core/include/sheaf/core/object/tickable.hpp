#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/object/object.hpp>

#include <optional>

namespace sheaf {

/// The base of actors, components and subsystems. An object without a tick interval costs nothing in a tick.
class SHEAF_CORE_API Tickable : public Object {
    SHEAF_CLASS(Tickable, Object);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// Overrides the class's interval for this instance. Zero means on every tick, and `std::nullopt` never.
    void set_tick_interval(std::optional<Seconds> interval);
    std::optional<Seconds> tick_interval() const;

protected:
    /// `delta` is the game time since the last `on_tick`, or since ticking began.
    virtual void on_tick(Seconds /*delta*/) {}

    // For Sheaf's own subclasses.
    void sheaf_restart_ticking();
    void sheaf_tick_if_due();

private:
    void sheaf_life_begins() override { sheaf_restart_ticking(); }
    /// Puts this object in the engine's tick list. A subsystem puts its collection there instead.
    virtual void sheaf_request_ticks();

    std::optional<Seconds> sheaf_own_interval_;
    Seconds sheaf_last_tick_{0};
    bool sheaf_has_own_interval_ = false;
    bool sheaf_listed_ = false;
};

}  // namespace sheaf
