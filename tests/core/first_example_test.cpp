#include "rig.hpp"

namespace core_tests::first_example {

class MatchSubsystem : public sheaf::GameSubsystem {
    SHEAF_CLASS(MatchSubsystem, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }
};

class ScoreSubsystem : public MatchSubsystem {
    SHEAF_CLASS(ScoreSubsystem, MatchSubsystem);

public:
    sheaf::Replicated<int> total = 0;

    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().tick_interval(0.5s);
        type.property<&Self::total>("total").range(0, 1000).on_rep<&Self::on_total>();
        type.multicast_rpc<&Self::announce>("announce").reliable();
    }

private:
    void on_init() override { total += 5; }
    void on_tick(sheaf::Seconds /*delta*/) override {
        if (has_authority()) call<&Self::announce>("still playing");
    }
    void on_total(int previous) { note(*this, std::to_string(previous)); }
    void announce(const std::string& text) { note(*this, text); }
};

class MatchManager : public sheaf::Manager<MatchSubsystem> {
    SHEAF_CLASS(MatchManager, sheaf::Manager<MatchSubsystem>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

SHEAF_MODULE(match, module) {
    module.add<MatchSubsystem, ScoreSubsystem, MatchManager>();
}

TEST_CASE("a Manager with one subsystem plays without a network") {
    Rig rig(match_module());
    const auto& manager = rig.spawn().add_component<MatchManager>();
    rig.tick(9);
    CHECK(manager.subsystem<ScoreSubsystem>()->total == 5);
    CHECK(rig.take() == "ScoreSubsystem.still playing");
}

}  // namespace core_tests::first_example
