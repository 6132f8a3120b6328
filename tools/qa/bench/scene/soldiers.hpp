#pragma once

#include "scene/events.hpp"
#include "scene/game.hpp"
#include "scene/stats.hpp"

#include <cstdint>
#include <string>
#include <vector>

// The game that the scene `managers` plays. It uses nothing but the public SDK.
namespace sheaf::bench {

class SoldierSubsystem : public GameSubsystem {
    SHEAF_CLASS(SoldierSubsystem, GameSubsystem);
    static void describe(ClassBuilder<Self>& type) { type.abstract().replicated(); }

protected:
    void on_value(std::uint8_t previous);
};

class VitalsSubsystem : public SoldierSubsystem {
    SHEAF_CLASS(VitalsSubsystem, SoldierSubsystem);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<std::uint8_t> shield;
    Replicated<std::uint8_t> stamina;
};

class AbilitySubsystem : public SoldierSubsystem {
    SHEAF_CLASS(AbilitySubsystem, SoldierSubsystem);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<std::uint8_t> charge;
    Replicated<std::uint8_t> cooldown;
};

class InventorySubsystem : public SoldierSubsystem {
    SHEAF_CLASS(InventorySubsystem, SoldierSubsystem);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<std::uint8_t> coins;
    ReplicatedArray<std::int32_t> items;

private:
    void on_item(const std::int32_t& item, const std::int32_t& previous);
};

class SoldierManager : public Manager<SoldierSubsystem> {
    SHEAF_CLASS(SoldierManager, Manager<SoldierSubsystem>);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};

class Soldier : public LocalWalker {
    SHEAF_CLASS(Soldier, LocalWalker);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<std::uint8_t> ammo;
    Replicated<Stats> stats;
    Ref<SoldierManager> manager;

    /// All zero if a subsystem or an item is missing.
    Loadout loadout() const;
    /// The Manager must have begun play.
    void set_loadout(const Loadout& loadout);
    void set_slot(std::uint32_t slot, std::int32_t value);

    /// An unreliable multicast.
    void play_effect(std::uint8_t effect) { note_call(false, effect); }
    /// A reliable one.
    void announce(std::uint8_t event) { note_call(true, event); }

private:
    void on_stats(const Stats& previous);
    void note_call(bool is_reliable, std::uint8_t argument);
};

struct Controls {
    std::int8_t forward = 0;
    std::int8_t sideways = 0;
    std::uint8_t aim = 0;
    std::uint8_t buttons = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(forward), CEREAL_NVP(sideways), CEREAL_NVP(aim), CEREAL_NVP(buttons));
    }
};

/// A player's soldier. Its client sets an input in each tick. The step only notes the input, because the script must
/// decide every move for the final state to be known.
class Avatar : public Soldier {
    SHEAF_CLASS(Avatar, Soldier);
    static void describe(ClassBuilder<Self>& type);

public:
    /// On the server, how many steps have had an input from the player.
    std::uint64_t inputs_taken() const { return inputs_taken_; }

private:
    void on_ownership_changed() override;
    void on_tick(Seconds delta) override;
    void step(const Controls& controls, const Step& step);

    std::uint8_t aim_ = 0;
    std::uint64_t inputs_taken_ = 0;
};

/// Clients get where it starts and its velocity, and would move it by themselves.
class Projectile : public Actor {
    SHEAF_CLASS(Projectile, Actor);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<std::uint32_t> serial;

private:
    void on_begin_play() override;
};

/// The multicasts that have run on a client.
class CallLog : public GameInstanceSubsystem {
    SHEAF_CLASS(CallLog, GameInstanceSubsystem);

public:
    struct Entry {
        std::string nickname;
        bool is_reliable = false;
        std::uint8_t argument = 0;
    };

    std::vector<Entry> entries;
};

SHEAF_DECLARE_MODULE(soldiers);

}  // namespace sheaf::bench
