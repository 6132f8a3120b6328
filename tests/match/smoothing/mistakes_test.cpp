#include "race.hpp"

#include <sheaf/core/detail/net_view.hpp>

namespace race::mistakes {

class Stepless : public sheaf::Actor {
    SHEAF_CLASS(Stepless, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.property<&Self::location>("location").predicted(); }
};

class Blindfolded : public Runner {
    SHEAF_CLASS(Blindfolded, Runner);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.property<&Self::stamina>("stamina").skip_owner(); }
};

class Talker : public Runner {
    SHEAF_CLASS(Talker, Runner);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.property<&Self::words_>("words").predicted(); }
    sheaf::Replicated<std::string> words_;
};

class TwoMinded : public Runner {
    SHEAF_CLASS(TwoMinded, Runner);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.input<&Self::jump>("jump"); }
    void jump(const bool& /*is_pressed*/, const sheaf::Step& /*step*/) {}
};

template <class T>
void load() {
    const sheaf::Engine engine({.modules = {{"wrong", [](sheaf::ModuleBuilder& module) { module.add<Runner, T>(); }}}});
}

TEST_CASE("a mistake in a description names the class and the field") {
    CHECK_THROWS_WITH(load<Stepless>(), ContainsSubstring("Stepless.location: a predicted property needs an input()"));
    CHECK_THROWS_WITH(load<Blindfolded>(), ContainsSubstring("Blindfolded.stamina") && ContainsSubstring("its owner"));
    CHECK_THROWS_WITH(load<Talker>(), ContainsSubstring("Talker.words") && ContainsSubstring("quantiser"));
    CHECK_THROWS_WITH(load<TwoMinded>(), ContainsSubstring("TwoMinded.jump: the class has another input"));
}

TEST_CASE("asking for what a class did not opt in to throws") {
    Race race({});
    const MatchClient& ada = race.join("ada");
    auto& runner = race.enter<Runner>();
    CHECK_THROWS_WITH(runner.scale.smoothed(), "Runner.scale is not interpolated()");
    CHECK_THROWS_WITH(runner.scale.as_seen_by(ada.connection()), "Runner.scale is not interpolated()");
    CHECK_THROWS_WITH(runner.score.predicted(), "Runner.score is not predicted()");
    CHECK_THROWS_WITH(runner.set_input(1), ContainsSubstring("no input() of that type"));
    CHECK_THROWS_WITH(ada.find(runner)->location.as_seen_by(ada.connection()), ContainsSubstring("only the authority"));
    CHECK_THROWS_AS(race.engine().smoothing().set_max_rewind(2s), std::invalid_argument);
}

TEST_CASE("a class that does not opt in gets no property, no RPC and no state") {
    Race race({});
    const sheaf::Actor& plain = race.world().spawn<sheaf::Actor>();
    CHECK(plain.type().info().properties.size() == 5);
    CHECK(plain.type().info().rpcs.empty());
    CHECK_FALSE(sheaf::detail::NetView(plain).is_smoothed());
    CHECK(sheaf::detail::NetView(race.world().spawn<Drone>()).is_smoothed());
}

}  // namespace race::mistakes
