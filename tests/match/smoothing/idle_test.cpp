#include "catch.hpp"

#include <sheaf/testing.hpp>

namespace idle_smoothing {

using sheaf::testing::Match;

/// Whole numbers, which counts how often it is asked.
struct Counting {
    static constexpr const char* name = "counting";
    static constexpr std::array<unsigned, 1> bits{16};
    static inline std::size_t calls = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

    static std::array<std::uint64_t, 1> quantise(float value) {
        ++calls;
        return {static_cast<std::uint64_t>(value)};
    }
    static float restore(const std::array<std::uint64_t, 1>& lanes) { return static_cast<float>(lanes[0]); }
};

class Lift : public sheaf::Actor {
    SHEAF_CLASS(Lift, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::floor>("floor").quantiser(Counting()).interpolated();
    }

public:
    sheaf::Replicated<float> floor = 0;
};

SHEAF_MODULE(lifts, module) {
    module.add<Lift>();
}

TEST_CASE("An interpolated value at rest is not looked at, and is smoothed again when it moves") {
    Match match({.modules = {lifts_module()}, .trace = false});
    const sheaf::testing::MatchClient& ada = match.join("ada");
    Lift& lift = match.world().spawn<Lift>();
    for (const float floor : {10.0F, 20.0F}) {
        match.step(60);
        const std::size_t calls = Counting::calls;
        match.step(60);
        CHECK(Counting::calls == calls);

        lift.floor = floor;
        match.step();
        CHECK(ada.find(lift)->floor == floor);
        CHECK(ada.find(lift)->floor.smoothed() == floor - 10);
        match.step(10);
        CHECK(ada.find(lift)->floor.smoothed() == floor);
    }
    // One that is freed while it moves must not be looked at again.
    lift.floor = 30;
    lift.destroy();
    match.settle();
    CHECK(ada.world().actors<Lift>().empty());
}

}  // namespace idle_smoothing
