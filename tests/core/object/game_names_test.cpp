#include "rig.hpp"

#include <string>

namespace core_tests::game_names {

enum class Phase { warm_up, play };
struct Links {
    int count = 2;
};
std::string describe(Phase phase) {
    return phase == Phase::play ? "play" : "warm-up";
}
int route(const Links& links) {
    return links.count;
}

class Rounds : public sheaf::WorldSubsystem {
    SHEAF_CLASS(Rounds, sheaf::WorldSubsystem);

public:
    std::string status() const { return describe(Phase::play); }
};

class Machine {
public:
    std::string describe() const { return "state " + std::to_string(state_); }

protected:
    int state_ = 3;
};

class Gate : public sheaf::Actor, public Machine {
    SHEAF_CLASS(Gate, sheaf::Actor);

public:
    int sum() const { return state_ + route(Links()); }
    void life_begins() { state_ = 0; }
};

SHEAF_MODULE(names, module) {
    module.add<Rounds, Gate>();
}

TEST_CASE("a game's types, functions and mixins may have names that Sheaf's classes would want") {
    Rig rig(names_module());
    const Gate& gate = rig.spawn<Gate>();
    CHECK(gate.find_subsystem<Rounds>()->status() == "play");
    CHECK(gate.is_playing());
    CHECK(gate.sum() == 5);
    CHECK(gate.describe() == "state 3");
}

}  // namespace core_tests::game_names
