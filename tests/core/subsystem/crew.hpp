#pragma once

#include "rig.hpp"

/// A family of subsystems whose callbacks a test can script, and a Manager for it.
namespace core_tests::crew {

class Crew : public Noting<sheaf::GameSubsystem> {
    SHEAF_CLASS(Crew, sheaf::GameSubsystem);

public:
    std::function<void()> when_initialising;
    std::function<void()> when_ticking;
    std::function<void()> when_uninitialising;
    std::vector<double> deltas;

    template <class T>
    T* need() {
        return require<T>();
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }
    void on_init() override {
        if (when_initialising) when_initialising();
        Noting::on_init();
    }
    void on_tick(sheaf::Seconds delta) override {
        Noting::on_tick(delta);
        deltas.push_back(delta.count());
        if (when_ticking) when_ticking();
    }
    void on_uninit() override {
        Noting::on_uninit();
        if (when_uninitialising) when_uninitialising();
    }
};

class Cook : public Crew {
    SHEAF_CLASS(Cook, Crew);
};
class Pilot : public Crew {
    SHEAF_CLASS(Pilot, Crew);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.tick_interval(0s); }
};
class Ace : public Pilot {
    SHEAF_CLASS(Ace, Pilot);
};
class Stowaway : public Crew {
    SHEAF_CLASS(Stowaway, Crew);
    bool should_create(const Object& /*outer*/) const override { return false; }
};
class Docker : public sheaf::GameSubsystem {
    SHEAF_CLASS(Docker, sheaf::GameSubsystem);
};

class Ship : public sheaf::ManagerActor<Crew> {
    SHEAF_CLASS(Ship, sheaf::ManagerActor<Crew>);
};
class Cabin : public sheaf::Manager<Crew> {
    SHEAF_CLASS(Cabin, sheaf::Manager<Crew>);
};
class ManualShip : public Ship {
    SHEAF_CLASS(ManualShip, Ship);

protected:
    ManualShip() { collection().drive_manually(); }
};

inline sheaf::ModuleDefinition fleet() {
    return module_of<Crew, Cook, Pilot, Ace, Stowaway, Docker, Ship, Cabin, ManualShip>();
}

}  // namespace core_tests::crew
