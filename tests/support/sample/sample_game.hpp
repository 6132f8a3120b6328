#pragma once

#include <catch.hpp>
#include <sheaf/replication/limits.hpp>
#include <sheaf/testing.hpp>

#include <string>
#include <vector>

/// The classes that the replication tests play with. Each side writes what happens to it into its own journal.
namespace sample {

using Lines = std::vector<std::string>;
using sheaf::CallResult;
using sheaf::Ref;
using sheaf::Replicated;
using sheaf::testing::Match;
using sheaf::testing::MatchClient;

class Journal : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Journal, sheaf::EngineSubsystem);

public:
    Lines lines;
};

void note(const sheaf::Object& object, const std::string& text);
/// Empties that side's journal.
Lines take_journal(const sheaf::Engine& engine);
inline Lines take_journal(const MatchClient& client) {
    return take_journal(client.engine());
}

class Thing : public sheaf::Actor {
    SHEAF_CLASS(Thing, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    Replicated<int> x = 0;
    Replicated<int> y = 0;
    Replicated<std::string> label;
    Replicated<std::string> secret;
    Replicated<int> rumour = 0;
    Replicated<std::string> plan;
    Replicated<int> seed = 0;
    Replicated<Ref<sheaf::Object>> target;
    sheaf::ReplicatedArray<std::string> items;
    sheaf::ReplicatedMap<std::string, int> table;

    void ping(int number);
    void hint(int number);
    void look_up(const std::string& key);
    void point_at(const Ref<sheaf::Object>& object);
    void tell(const std::string& text);
    void order(int number);
    void nudge(int number);
    void knock(const Ref<sheaf::Object>& with, const std::string& words);

protected:
    void on_begin_play() override;
    void on_end_play(sheaf::EndPlayReason reason) override;

private:
    void on_ownership_changed() override;
    void on_left_relevance() override;
    void on_subobject_created_from_replication(sheaf::Object& subobject) override;
    void on_subobject_destroyed_from_replication(sheaf::Object& subobject) override;
    void on_x(int previous);
    void on_y(int previous);
    void on_target();
    void on_item_added(const std::string& item);
    void on_item_changed(const std::string& item, const std::string& previous);
    void on_item_removed(const std::string& item);
    void on_entry_added(const std::string& key, int value);
    void on_entry_changed(const std::string& key, int value, int previous);
    void on_entry_removed(const std::string& key, int value);
    bool is_valid_order(int number) { return number >= 0 && caller() != nullptr; }
};

/// A small actor that writes no journal, for crowds.
class Pebble : public sheaf::Actor {
    SHEAF_CLASS(Pebble, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    Replicated<int> weight = 0;
    Replicated<std::string> cargo;
    sheaf::ReplicatedArray<std::string> grains;
};

class Part : public sheaf::Component {
    SHEAF_CLASS(Part, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    Replicated<std::string> text;
    void ring(int number);

private:
    void on_begin_play() override;
    void on_end_play(sheaf::EndPlayReason reason) override;
};

class LocalPart : public sheaf::Component {
    SHEAF_CLASS(LocalPart, sheaf::Component);
};

/// A plain subobject.
class Tag : public sheaf::Object {
    SHEAF_CLASS(Tag, sheaf::Object);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    Replicated<int> number = 0;
};

/// An actor with default components.
class Machine : public Thing {
    SHEAF_CLASS(Machine, Thing);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    Ref<Part> motor;
    Ref<LocalPart> paint;
};

class Rule : public sheaf::GameSubsystem {
    SHEAF_CLASS(Rule, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type);

protected:
    void on_init() override;
    void on_uninit() override;
};

class Score : public Rule {
    SHEAF_CLASS(Score, Rule);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    Replicated<int> total = 0;
    void cheer();

private:
    void on_init() override;
    void on_total(int previous);
};

class Audit : public Rule {
    SHEAF_CLASS(Audit, Rule);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

class Hud : public Rule {
    SHEAF_CLASS(Hud, Rule);
};

class Referee : public sheaf::Manager<Rule> {
    SHEAF_CLASS(Referee, sheaf::Manager<Rule>);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_begin_play() override;
};

class LocalReferee : public sheaf::Manager<Rule> {
    SHEAF_CLASS(LocalReferee, sheaf::Manager<Rule>);
};

class ManualReferee : public sheaf::Manager<Rule> {
    SHEAF_CLASS(ManualReferee, sheaf::Manager<Rule>);
    static void describe(sheaf::ClassBuilder<Self>& type);
    ManualReferee() { collection().drive_manually(); }
};

class Umpire : public sheaf::ManagerActor<Rule> {
    SHEAF_CLASS(Umpire, sheaf::ManagerActor<Rule>);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

class Court : public sheaf::Actor {
    SHEAF_CLASS(Court, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    Ref<Referee> left;
    Ref<Referee> right;
    Ref<LocalReferee> aside;
};

sheaf::ModuleDefinition game_module();

/// A level `yard` with the Things `Door` and `Gate`, the Machine `Pump` and the Umpire `Judge`.
sheaf::LevelDescription yard();
sheaf::testing::MatchOptions options();

template <class T>
T& placed(const sheaf::World& world, const char* name) {
    return *Ref<T>(sheaf::cast<T>(world.level().find_placed(name)));
}

/// The client's copy, which must exist.
template <class T>
T& copy_of(const MatchClient& client, const T& original) {
    T* copy = client.find(original);
    REQUIRE(copy != nullptr);
    return *copy;
}

/// Settles the match, and requires equal dumps.
void converge(Match& match);

/// How many of the lines hold all of the pieces.
std::size_t count_lines(const Lines& lines, const Lines& pieces);

}  // namespace sample
