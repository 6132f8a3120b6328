#pragma once

#include "scene/game.hpp"
#include "scene/stats.hpp"

#include <cstdint>
#include <vector>

// The classes that the table of real classes compares. They use nothing but the public SDK.
namespace sheaf::bench {

/// An actor's state as whole numbers, for comparing two copies.
using Values = std::vector<std::int32_t>;

/// The flat class, and the base of the others.
class Specimen : public Walker {
    SHEAF_CLASS(Specimen, Walker);

public:
    /// Sets the first values, on the server, in the tick of the spawn.
    virtual void fill(const ActorState& state) { set_state(state); }
    /// Makes this class's kind of change, with the move's random numbers.
    virtual void change(const Move& move, const Script& script) { make(move, script); }
    /// On the server, what `viewer` must hold. On a client, where `viewer` is null, what this copy holds.
    virtual Values values(const Connection* viewer) const;
};

/// Has an owner-only property.
class ArmedSpecimen : public Specimen {
    SHEAF_CLASS(ArmedSpecimen, Specimen);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<std::uint8_t> ammo;

    void fill(const ActorState& state) override;
    Values values(const Connection* viewer) const override;
};

class SmoothSpecimen : public Specimen {
    SHEAF_CLASS(SmoothSpecimen, Specimen);
    static void describe(ClassBuilder<Self>& type);
};

/// Has the properties that a move changes, so that its change is the same as the flat class's.
class MotionComponent : public Component {
    SHEAF_CLASS(MotionComponent, Component);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<Vec3> position = Vec3(0);
    Replicated<std::uint8_t> yaw;
    Replicated<std::uint8_t> health;
};

class SpecimenSubsystem : public GameSubsystem {
    SHEAF_CLASS(SpecimenSubsystem, GameSubsystem);
    static void describe(ClassBuilder<Self>& type) { type.abstract(); }
};

/// `MotionComponent` as a subsystem.
class MotionSubsystem : public SpecimenSubsystem {
    SHEAF_CLASS(MotionSubsystem, SpecimenSubsystem);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<Vec3> position = Vec3(0);
    Replicated<std::uint8_t> yaw;
    Replicated<std::uint8_t> health;
};

class SpecimenManager : public Manager<SpecimenSubsystem> {
    SHEAF_CLASS(SpecimenManager, Manager<SpecimenSubsystem>);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};

/// Its moves are made in a component.
class ComponentSpecimen : public Specimen {
    SHEAF_CLASS(ComponentSpecimen, Specimen);
    static void describe(ClassBuilder<Self>& type);

public:
    Ref<MotionComponent> motion;

    void fill(const ActorState& state) override;
    void change(const Move& move, const Script& script) override;
    Values values(const Connection* viewer) const override;
};

/// Its moves are made in a Manager's subsystem.
class ManagerSpecimen : public Specimen {
    SHEAF_CLASS(ManagerSpecimen, Specimen);
    static void describe(ClassBuilder<Self>& type);

public:
    Ref<SpecimenManager> manager;

    void fill(const ActorState& state) override;
    void change(const Move& move, const Script& script) override;
    Values values(const Connection* viewer) const override;
};

class Part : public Component {
    SHEAF_CLASS(Part, Component);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<std::uint8_t> wear;
};

/// Has any number of parts, which stay idle as it moves.
class Assembly : public Specimen {
    SHEAF_CLASS(Assembly, Specimen);

public:
    void add_parts(std::uint32_t count);
    Values values(const Connection* viewer) const override;

protected:
    /// Only the server fills it.
    const std::vector<Ref<Part>>& parts() const { return parts_; }

private:
    std::vector<Ref<Part>> parts_;
};

/// Its change is to one of its parts.
class WearingAssembly : public Assembly {
    SHEAF_CLASS(WearingAssembly, Assembly);

public:
    void change(const Move& move, const Script& script) override;
};

/// Its change is to one member of a struct.
class StatsSpecimen : public Specimen {
    SHEAF_CLASS(StatsSpecimen, Specimen);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<Stats> stats;

    void fill(const ActorState& state) override;
    void change(const Move& move, const Script& script) override;
    Values values(const Connection* viewer) const override;
};

/// Its change is an unreliable multicast. Each side counts the calls that it has run, and sums their arguments.
class Caller : public Specimen {
    SHEAF_CLASS(Caller, Specimen);
    static void describe(ClassBuilder<Self>& type);

public:
    void change(const Move& move, const Script& script) override;
    Values values(const Connection* viewer) const override;
    void play_effect(std::uint8_t effect);

private:
    std::int32_t calls_ = 0;
    std::int32_t argument_sum_ = 0;
};

class ReliableCaller : public Caller {
    SHEAF_CLASS(ReliableCaller, Caller);
    static void describe(ClassBuilder<Self>& type);

public:
    void change(const Move& move, const Script& script) override;
    void announce(std::uint8_t event) { play_effect(event); }
};

/// Has an owner-only property, an interpolated location, a component and a Manager. Its change is a move, and it keeps
/// its health in the subsystem.
class PawnSpecimen : public ArmedSpecimen {
    SHEAF_CLASS(PawnSpecimen, ArmedSpecimen);
    static void describe(ClassBuilder<Self>& type);

public:
    Ref<MotionComponent> motion;
    Ref<SpecimenManager> manager;

    void fill(const ActorState& state) override;
    void change(const Move& move, const Script& script) override;
    Values values(const Connection* viewer) const override;
};

SHEAF_DECLARE_MODULE(specimens);

}  // namespace sheaf::bench
