#include "subsystem/crew.hpp"

#include <sheaf/core/detail/profiler.hpp>

#include <cmath>

namespace core_tests::profiler {
using namespace sheaf;
using namespace crew;

/// A clock that only the test advances.
Seconds& fake_time() {
    static Seconds time{0};
    return time;
}

TEST_CASE("the profiler charges each subsystem its own time, and only while it is on") {
    Rig rig(fleet());
    detail::Profiler& profiler = detail::profiler_of(rig.engine);
    const auto report = [&] {
        std::string text;
        for (const ProfileEntry& each : profiler.entries()) {
            if (each.manager.ends_with("Ship"))
                text +=
                    each.manager + "/" + each.subsystem + "=" + std::to_string(std::lround(each.time.count())) + " ";
        }
        return text;
    };
    auto& inner = rig.spawn<ManualShip>();
    inner.init_subsystems<Pilot>();
    inner.subsystem<Pilot>()->when_ticking = [] {
        fake_time() += 5s;
        throw std::runtime_error("this must not unbalance it");
    };
    rig.spawn<Ship>().subsystem<Ace>()->when_ticking = [&] {
        fake_time() += 1s;
        inner.collection().tick();
        fake_time() += 1s;
    };
    rig.tick();
    CHECK(profiler.entries().empty());

    profiler.reset(rig.engine);
    profiler.set_clock([] { return fake_time(); });
    rig.tick(2);
    profiler.set_clock(nullptr);
    rig.tick();
    CHECK(report() == "ManualShip/=0 ManualShip/Pilot=10 Ship/=0 Ship/Ace=4 Ship/Cook=0 Ship/Pilot=0 ");
    profiler.reset(rig.engine);
    CHECK(report() == "ManualShip/=0 ManualShip/Pilot=0 Ship/=0 Ship/Ace=0 Ship/Cook=0 Ship/Pilot=0 ");
}

}  // namespace core_tests::profiler
