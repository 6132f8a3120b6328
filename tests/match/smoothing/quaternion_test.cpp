#include "sky.hpp"

#include <random>

namespace sky::quaternion {

TEST_CASE("a quaternion is quantised to within its bits, and then stays as it is") {
    const unsigned bits = GENERATE(4U, 12U, 20U);
    const auto quantiser = sheaf::detail::make_quantiser({.kind = sheaf::detail::NumberKind::quaternion, .bits = bits});
    std::mt19937 dice(1);
    float worst = 0;
    int unstable = 0;
    for (int trial = 0; trial < 4000; ++trial) {
        // Every other one has components of about equal size, between which the largest could change.
        const auto draw = [&] {
            return trial % 2 == 0 ? static_cast<float>(dice() % 2001) - 1000
                                  : static_cast<float>(dice() % 3) - 1 + static_cast<float>(dice() % 9) * 1e-4F + 1e-5F;
        };
        const Quat value = glm::normalize(Quat{draw(), draw(), draw(), draw()});
        std::array<sheaf::detail::Lane, 4> lanes{};
        std::array<sheaf::detail::Lane, 4> again{};
        Quat restored{};
        quantiser->quantise(&value, lanes.data());
        quantiser->restore(lanes.data(), &restored);
        quantiser->quantise(&restored, again.data());
        unstable += again != lanes ? 1 : 0;
        worst = std::max(worst, degrees_between(value, restored));
    }
    CHECK(unstable == 0);
    CHECK(worst < 600 / std::ldexp(1.0F, static_cast<int>(bits)));
}

TEST_CASE("a quaternion starts as the identity, which also stands in for zero and NaN") {
    Sky sky;
    auto& body = sky.world().spawn<Flyer>();
    const Quat identity(1, 0, 0, 0);
    CHECK(*body.orientation == identity);
    for (const float wrong : {0.0F, std::numeric_limits<float>::quiet_NaN()}) {
        body.orientation = Quat(0, 1, 0, 0);
        sky.settle();
        CHECK(*sky.ada.find(body)->orientation == *body.orientation);
        body.orientation = Quat(wrong, wrong, 0, 0);
        sky.settle();
        CHECK(*sky.ada.find(body)->orientation == identity);
        CHECK(sky.differences().empty());
    }
}

TEST_CASE("a body that tumbles over every pole is drawn within a fifth of a degree") {
    Sky sky({.tick_rate = 60, .link = lossy_link});
    auto& body = sky.enter<Flyer>();
    const auto tumble = [](float time) {
        return glm::angleAxis(time, Vec3(0, 0, 1)) * glm::angleAxis(5 * time, Vec3(0, 1, 0));
    };
    Sky::animate(body, [&](float time) { body.orientation = tumble(time); });
    sky.play(2s);
    std::vector<float> errors;
    sky.play(5s, [&] {
        errors.push_back(degrees_between(sky.ada.find(body)->orientation.smoothed(), tumble(sky.view_time())));
    });
    CHECK(race::percentile(errors, 0.99) < 0.2F);
}

class Top : public Flyer {
    SHEAF_CLASS(Top, Flyer);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.property<&Self::orientation>("orientation").predicted();
        type.property<&Self::poses>("poses").bits(10);
        type.input<&Self::spin>("spin");
    }
    void spin(const Vec3& rate, const Step& step) { orientation = Quat(rate * seconds_of(step)) * orientation; }

public:
    sheaf::ReplicatedArray<Quat> poses;
};

TEST_CASE("a quaternion is predicted without corrections, and replicates inside a container") {
    race::Race race({.modules = {{"tops", [](sheaf::ModuleBuilder& module) { module.add<Flyer, Top>(); }}},
                     .link = race::poor_link},
                    60);
    const MatchClient& ada = race.join("ada");
    auto& top = race.enter<Top>(&ada);
    Top& own = *ada.find(top);
    top.poses.push_back(sheaf::to_quat({10, 20, 30}));
    own.set_input(Vec3(3, 5, 1));
    race.play(10s);
    CHECK(ada.engine().smoothing().corrections() == 0);
    CHECK(degrees_between(own.orientation.smoothed(), own.orientation) > 30);
    CHECK(degrees_between(own.poses[0], top.poses[0]) < 0.3F);
}

TEST_CASE("a rotator and a quaternion convert both ways") {
    CHECK(glm::distance(sheaf::to_quat({.yaw = 90}) * Vec3(1, 0, 0), Vec3(0, 1, 0)) < 1e-6F);
    const sheaf::Rotator back = sheaf::to_rotator(sheaf::to_quat({-20, 200, 30}));
    CHECK(glm::distance(Vec3(back.pitch, back.yaw, back.roll), Vec3(340, 200, 30)) < 1e-3F);
}

}  // namespace sky::quaternion
