#pragma once

#include "bank.hpp"

#include <set>

/// A game in which any callback can be made to throw.
namespace frail {

using namespace bank;

/// One side's choice of callbacks that throw, and its record of all that ran.
class Script : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Script, sheaf::EngineSubsystem);

public:
    std::set<std::string> throwing;
    Lines ran;
};

inline Script& script_of(const sheaf::Engine& engine) {
    return *engine.subsystem<Script>();
}

inline void act(const sheaf::Object& object, const std::string& name) {
    auto* script = object.engine().subsystem<Script>();
    if (script == nullptr) return;
    script->ran.push_back(name);
    if (script->throwing.contains(name)) throw std::runtime_error(name + " broke");
}

/// Writing 13 throws.
struct Omen {
    int number = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        if (Archive::is_saving::value && number == 13) throw std::runtime_error("unlucky");
        archive(number);
    }
};

/// Quantising 13 throws, and so does restoring 14.
struct OmenQuantiser {
    static constexpr const char* name = "omen";
    static constexpr std::array<unsigned, 1> bits{8};

    static std::array<std::uint64_t, 1> quantise(const int& value) {
        if (value == 13) throw std::runtime_error("unlucky");
        return {static_cast<std::uint64_t>(value)};
    }
    static int restore(const std::array<std::uint64_t, 1>& lanes) {
        if (lanes[0] == 14) throw std::runtime_error("worse");
        return static_cast<int>(lanes[0]);
    }
};

class Rule : public sheaf::GameSubsystem {
    SHEAF_CLASS(Rule, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }

    void on_init() override {
        set_repeating_timer(0s, [this] { act(*this, "rule's timer"); });
        act(*this, "on_init");
    }
    void on_uninit() override { act(*this, "on_uninit"); }
};

class Rules : public sheaf::Manager<Rule> {
    SHEAF_CLASS(Rules, sheaf::Manager<Rule>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }

    void on_register() override { act(*this, "on_register"); }
    void on_unregister() override { act(*this, "on_unregister"); }
};

class Vase : public sheaf::Actor {
    SHEAF_CLASS(Vase, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().tick_interval(0s).relevance(sheaf::Relevance::custom());
        type.default_subobject<&Self::rules>("Rules");
        type.property<&Self::width>("width").on_rep<&Self::on_width>();
        type.property<&Self::flowers>("flowers").on_added<&Self::on_flower>();
        type.property<&Self::omen>("omen");
        type.property<&Self::omens>("omens");
        type.property<&Self::luck>("luck").quantiser(OmenQuantiser{});
        type.server_rpc<&Self::push>("push").reliable().open_to_all().validate<&Self::may_push>();
        type.multicast_rpc<&Self::ring>("ring").reliable();
    }

public:
    Ref<Rules> rules;
    sheaf::Replicated<int> width = 0;
    sheaf::ReplicatedArray<int> flowers;
    sheaf::Replicated<Omen> omen;
    sheaf::ReplicatedArray<Omen> omens;
    sheaf::Replicated<int> luck = 0;
    sheaf::Signal<> cracked;

    void push() { act(*this, "push"); }
    void ring() { act(*this, "ring"); }

private:
    bool may_push() {
        act(*this, "may_push");
        return true;
    }
    bool is_relevant_to(const sheaf::Connection& /*connection*/) const override {
        act(*this, "is_relevant_to");
        return true;
    }
    void on_created_from_replication() override { act(*this, "on_created_from_replication"); }
    void on_destroyed_from_replication() override { act(*this, "on_destroyed_from_replication"); }
    void on_begin_play() override {
        set_timer(0s, [this] { act(*this, "timer"); });
        width.subscribe(*this, [this](const auto&...) { act(*this, "subscriber"); });
        act(*this, "on_begin_play");
    }
    void on_tick(sheaf::Seconds /*delta*/) override { act(*this, "on_tick"); }
    void on_ownership_changed() override { act(*this, "on_ownership_changed"); }
    void on_end_play(sheaf::EndPlayReason /*reason*/) override { act(*this, "on_end_play"); }
    void on_destroy() override { act(*this, "on_destroy"); }
    void on_width() { act(*this, "on_width"); }
    void on_flower(int /*flower*/) { act(*this, "on_flower"); }
};

class Guest : public sheaf::Pawn {
    SHEAF_CLASS(Guest, sheaf::Pawn);

    void on_controller_changed() override { act(*this, "on_controller_changed"); }
    void on_restarted() override { act(*this, "on_restarted"); }
};

class Hand : public sheaf::PlayerController {
    SHEAF_CLASS(Hand, sheaf::PlayerController);

    void on_player_received() override { act(*this, "on_player_received"); }
    void on_player_tick(sheaf::Seconds /*delta*/) override { act(*this, "on_player_tick"); }
    void on_pawn_changed() override { act(*this, "on_pawn_changed"); }
};

class Party : public sheaf::GameMode {
    SHEAF_CLASS(Party, sheaf::GameMode);

public:
    Party() {
        pawn_class.set<Guest>();
        controller_class.set<Hand>();
    }

private:
    void on_login_request(sheaf::LoginRequest& /*request*/) override { act(*this, "on_login_request"); }
    void on_login(sheaf::PlayerController& controller) override {
        restart_player(controller);
        act(*this, "on_login");
    }
    void on_logout(sheaf::PlayerController& /*controller*/) override { act(*this, "on_logout"); }
};

inline sheaf::ModuleDefinition frail_module() {
    return {"frail", [](sheaf::ModuleBuilder& module) { module.add<Script, Rule, Rules, Vase, Guest, Hand, Party>(); }};
}

/// Steps as a real match does, where an exception is only logged.
struct Shop {
    Shop() { match.world().spawn<Party>(); }

    void step(int count = 1) {
        for (; count > 0; --count) {
            try {
                match.step();
            } catch (const std::runtime_error& error) {
                thrown.emplace_back(error.what());
            }
        }
    }
    Script& script() const { return script_of(match.engine()); }

    Match match{{.modules = {frail_module()}}};
    Lines thrown;
};

}  // namespace frail
