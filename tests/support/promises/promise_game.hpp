#pragma once

#include <sheaf/testing.hpp>

#include <map>
#include <string>
#include <vector>

/// Classes that check the promises from the inside, and use nothing of replication to do it.
namespace promises {

using sheaf::Ref;
using sheaf::Replicated;

/// What one side has seen go wrong, and how many lives are open there.
class Witness : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Witness, sheaf::EngineSubsystem);

public:
    std::vector<std::string> violations;
    std::size_t calls_run = 0;
};

/// The client for which a state is described. A client describes all that it holds.
struct Viewer {
    bool is_owner = false;
    bool is_in_group = false;
    bool holds_all = false;

    bool sees(sheaf::Visibility visibility) const;
};

/// Values of each kind, for the actor and for its parts.
#define SHEAF_TEST_VALUES                     \
    Replicated<int> open = 0;                 \
    Replicated<int> secret = 0;               \
    Replicated<std::string> gossip;           \
    Replicated<Ref<sheaf::Object>> target;    \
    sheaf::ReplicatedArray<std::string> list; \
    sheaf::ReplicatedMap<int, int> plans

class Gear : public sheaf::GameSubsystem {
    SHEAF_CLASS(Gear, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_init() override;
    void on_uninit() override;
    void on_destroy() override;

    int inits_ = 0;

public:
    SHEAF_TEST_VALUES;
    void count(int number, int stamp);
};

class Cog : public Gear {
    SHEAF_CLASS(Cog, Gear);
};

class Gearbox : public sheaf::Manager<Gear> {
    SHEAF_CLASS(Gearbox, sheaf::Manager<Gear>);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    SHEAF_TEST_VALUES;
    sheaf::Visibility visibility = sheaf::Visibility::everyone;  ///< The server's note of what it last set.
};

class Rover : public sheaf::Actor {
    SHEAF_CLASS(Rover, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_begin_play() override;
    void on_end_play(sheaf::EndPlayReason reason) override;

    int last_call_ = 0;

public:
    SHEAF_TEST_VALUES;
    Replicated<int> stamp = 0;
    Replicated<int> calls_made = 0;
    Ref<Gearbox> built_in;

    /// Each reliable multicast on the actor or inside it has the next number.
    void count(int number, int stamp_at_call);
    /// Records a violation unless every call that preceded its current state has run.
    void check_calls_arrived();
    /// All but references, which may be pending.
    std::string state(const Viewer& viewer) const;
};

class SlowRover : public Rover {
    SHEAF_CLASS(SlowRover, Rover);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

/// Outlives travel, and takes each client's numbered calls.
class Postbox : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Postbox, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    Replicated<Ref<sheaf::Object>> target;
    std::map<std::string, int> received;
    void post(int number, const std::string& padding);
};

#undef SHEAF_TEST_VALUES

sheaf::ModuleDefinition promises_module();

}  // namespace promises
