#pragma once

#include "game/values.hpp"

#include <sheaf/sheaf.hpp>

// A game with one of everything that replicates or that a file can set. Its callbacks use what they are given, so that
// the sanitizers see a bad object. No RPC changes anything that replicates.
namespace sheaf::fuzz {

/// What gameplay saw on one side.
class Witness : public EngineSubsystem {
    SHEAF_CLASS(Witness, EngineSubsystem);

public:
    std::string breach;                        ///< The last thing that happened and must not.
    std::map<std::string, std::size_t> calls;  ///< The server RPCs that ran, by caller.
    std::size_t bytes_seen = 0;
};

class Tag : public Object {
    SHEAF_CLASS(Tag, Object);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<int> number = 0;
};

class Gear : public Component {
    SHEAF_CLASS(Gear, Component);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<std::uint16_t> turns = 0;
    Ref<Tag> tag;

    void ring(int times);
    void crank(int times);
};

class Crate : public Actor {
    SHEAF_CLASS(Crate, Actor);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<bool> open = false;
    Replicated<int> count = 0;
    Replicated<std::int8_t> level = 0;
    Replicated<std::uint64_t> serial = 0;
    Replicated<float> heat = 0;
    Replicated<double> mass = 0;
    Replicated<Vec2> drift = Vec2(0);
    Replicated<Grade> grade = Grade::plain;
    Replicated<std::string> secret;
    Replicated<int> rumour = 0;
    Replicated<std::string> plan;
    Replicated<int> dues = 0;
    Replicated<Ref<Object>> target;
    Replicated<Parcel> parcel;
    ReplicatedArray<Label> labels;
    ReplicatedMap<int, Ref<Crate>> neighbours;
    Ref<Gear> gear;

    SubclassOf<Pawn> porter;
    Ref<const Class> kind;
    std::pair<std::uint8_t, std::optional<double>> shelf;

    void shout(const std::string& words, const Ref<Object>& at);
    void blink(int times);
    void deliver(const Parcel& sent);
    void order(int amount);
    void steer(const Vec3& towards);
    void post(const Parcel& sent, const Ref<Object>& with);
    Result<Parcel> weigh(int amount);

private:
    bool is_valid_order(int amount) { return amount >= 0; }
    void on_target() const;
    void on_parcel(const Parcel& previous) const;
    void on_label(std::size_t index, const Label& label);
    void on_label_changed(std::size_t index, const Label& label, const Label& previous);
    void on_neighbour(int side, const Ref<Crate>& neighbour);
    void on_begin_play() override;
    void on_end_play(EndPlayReason reason) override;
    void on_subobject_created_from_replication(Object& subobject) override;
    void on_subobject_destroyed_from_replication(Object& subobject) override;
};

class Rule : public GameSubsystem {
    SHEAF_CLASS(Rule, GameSubsystem);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<int> total = 0;

    ~Rule() override;

private:
    void on_init() override;
    void on_uninit() override;

    Ref<Witness> witness_;  ///< Between init and uninit.
};

class Score : public Rule {
    SHEAF_CLASS(Score, Rule);
};

class Referee : public Manager<Rule> {
    SHEAF_CLASS(Referee, Manager<Rule>);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};

class Weather : public WorldSubsystem {
    SHEAF_CLASS(Weather, WorldSubsystem);
    static void describe(ClassBuilder<Self>& type);

public:
    Replicated<float> wind = 0;

    void vote(bool for_rain);
};

ModuleDefinition depot_module();

}  // namespace sheaf::fuzz
