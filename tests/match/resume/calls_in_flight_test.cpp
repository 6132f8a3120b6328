#include "away.hpp"

#include <memory>
#include <numeric>

namespace calls_in_flight_test {

using namespace duel;

class Postbox : public sheaf::Actor {
    SHEAF_CLASS(Postbox, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.server_rpc<&Self::post>("post").reliable();
        type.client_rpc<&Self::deliver>("deliver").reliable();
        type.server_rpc<&Self::wave>("wave");
        type.client_rpc<&Self::wave_back>("wave_back");
    }

public:
    /// Shared, so that a test can read it once the box is gone.
    std::shared_ptr<std::vector<int>> letters = std::make_shared<std::vector<int>>();
    int waves = 0;

    void post(int number) { letters->push_back(number); }
    void deliver(int number) { letters->push_back(number); }
    void wave() { ++waves; }
    void wave_back() { ++waves; }
};

SHEAF_MODULE(post, module) {
    module.add<Postbox>();
}

struct Rig {
    Match match;
    Postbox& box = match.world().spawn<Postbox>();
    MatchClient& ada = match.join("ada");

    explicit Rig(const sheaf::LinkSpec& link = {}, std::uint64_t seed = 0)
        : match({.modules = {post_module()}, .link = link, .seed = seed, .trace = false}) {
        box.set_owning_connection(&ada.connection());
        match.settle();
    }
};

TEST_CASE("reliable calls from before, during and after a gap run once each and in order") {
    Rig rig(bad_link, GENERATE(1, 2, 3));
    Postbox& copy = *rig.ada.find(rig.box);
    int next = 0;
    const auto write_for = [&](sheaf::Seconds time) {
        for (std::size_t step = 0; step < steps_in(time); ++step) {
            for (int count = 0; count < 4; ++count, ++next) {
                REQUIRE(copy.call<&Postbox::post>(next) == sheaf::CallResult::queued);
                REQUIRE(rig.box.call<&Postbox::deliver>(next) == sheaf::CallResult::queued);
            }
            rig.match.step();
        }
    };
    write_for(1s);
    for (const sheaf::Seconds gap : {0s, 20s}) {
        rig.ada.cut();
        write_for(gap);
        rig.ada.restore();
        write_for(7s);
    }
    rig.match.settle();

    std::vector<int> expected(next);
    std::iota(expected.begin(), expected.end(), 0);
    CHECK(*rig.box.letters == expected);
    CHECK(*copy.letters == expected);
}

TEST_CASE("a reliable call to an actor that dies during the gap arrives before its end") {
    Rig rig;
    const sheaf::Ref<Postbox> copy = rig.ada.find(rig.box);
    send_away(rig.match, rig.ada);
    rig.box.call<&Postbox::deliver>(7);
    rig.box.destroy();
    const auto seen = copy->letters;
    bring_back(rig.match, rig.ada);
    rig.match.settle();
    CHECK(!copy);
    CHECK(*seen == std::vector{7});
}

TEST_CASE("unreliable calls that are made during a gap are lost") {
    Rig rig;
    Postbox& copy = *rig.ada.find(rig.box);
    send_away(rig.match, rig.ada);
    for (int step = 0; step < 300; ++step) {
        REQUIRE(copy.call<&Postbox::wave>() == sheaf::CallResult::queued);
        REQUIRE(rig.box.call<&Postbox::wave_back>() == sheaf::CallResult::queued);
        rig.match.step();
    }
    bring_back(rig.match, rig.ada);
    rig.match.settle();
    CHECK(rig.box.waves == 0);
    CHECK(copy.waves == 0);
}

}  // namespace calls_in_flight_test
