#pragma once

#include "recording.hpp"

#include <sheaf/serialize.hpp>

#include <optional>

/// The game of fixtures/format1.replay. Its names and types must stay as they are.
namespace farm {

using sheaf::Ref;
using sheaf::Replicated;

/// What gameplay has seen on one side.
class Diary : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Diary, sheaf::EngineSubsystem);

public:
    std::vector<std::string> lines;
    int lives = 0;  ///< Begun, less ended.
};

struct Pedigree {
    std::string breed;
    std::optional<double> weight;
    std::vector<std::int16_t> prizes;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(breed), CEREAL_NVP(weight), CEREAL_NVP(prizes));
    }
};

class Bell : public sheaf::Component {
    SHEAF_CLASS(Bell, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::rings>("rings"); }

public:
    Replicated<bool> rings = false;
};

class Barn : public sheaf::Actor {
    SHEAF_CLASS(Barn, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    Replicated<int> hay = 0;
    sheaf::ReplicatedMap<std::string, int> stock;
    Ref<Bell> bell;
};

/// It has no owner, so no client would ever see it.
class Hen : public sheaf::Actor {
    SHEAF_CLASS(Hen, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_begin_play() override;
    void on_end_play(sheaf::EndPlayReason reason) override;
    void on_eggs(int previous);

public:
    Replicated<int> eggs = 0;
    Replicated<float> hunger = 0;
    Replicated<std::string> secret;
    Replicated<Pedigree> pedigree;
    Replicated<Ref<sheaf::Actor>> home;
    sheaf::ReplicatedArray<std::string> chicks;
    void cluck(const std::string& word, Ref<sheaf::Actor> at);
    void flap(int times);
};

class Fox : public sheaf::Actor {
    SHEAF_CLASS(Fox, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

class Ledger : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Ledger, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::days>("days"); }
    void on_init() override { ++find_subsystem<Diary>()->lives; }
    void on_uninit() override { --find_subsystem<Diary>()->lives; }

public:
    Replicated<std::uint64_t> days = 0;
};

sheaf::ModuleDefinition farm_module();
sheaf::ReplayOptions replay_of(const std::string& file);

/// Sixty ticks, with a dump of each: forty in the yard, then the meadow.
struct Season : replay_tests::Recording {
    Season();
};

}  // namespace farm
