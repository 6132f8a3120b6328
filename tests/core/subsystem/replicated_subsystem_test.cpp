#include "crew.hpp"

#include <sheaf/core/detail/lifecycle.hpp>

namespace core_tests::replicated_subsystem {
using namespace sheaf;
using namespace crew;
using detail::Lifecycle;

class Radio : public Crew {
    SHEAF_CLASS(Radio, Crew);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};
class Liner : public ManualShip {
    SHEAF_CLASS(Liner, ManualShip);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};

struct Harbour : Rig {
    explicit Harbour(NetMode mode) : Rig(fleet(), mode) {
        engine.load_module(module_of<Radio, Liner>("more"));
        engine.open_level({.actors = {{"liner", "Liner"}, {"dinghy", "ManualShip"}}});
    }
    Ship& ship(std::string_view name) const { return *cast<Ship>(world().level().find_placed(name)); }
};

TEST_CASE("only a subsystem that opts in, under a Manager that does, replicates") {
    const Harbour rig(NetMode::dedicated_server);
    CHECK(rig.ship("liner").add_subsystem<Radio>()->is_replicated());
    CHECK_FALSE(rig.ship("liner").add_subsystem<Cook>()->is_replicated());
    CHECK_FALSE(rig.ship("dinghy").add_subsystem<Radio>()->is_replicated());
}

TEST_CASE("a proxy creates only the subsystems that stay local") {
    Harbour rig(NetMode::client);
    rig.ship("liner").init_subsystems<Radio, Cook>();
    CHECK(rig.ship("liner").add_subsystem<Radio>() == nullptr);
    CHECK(rig.take() == "Cook.init");
    rig.ship("dinghy").init_subsystems<Radio, Cook>();
    CHECK(rig.take() == "Radio.init Cook.init");
}

TEST_CASE("a subsystem from the server is held until init, survives an uninit and goes only when told") {
    Harbour rig(NetMode::client);
    Ship& liner = rig.ship("liner");
    Object& radio = Lifecycle::create_proxy(rig.engine.class_of<Radio>(), liner);
    Lifecycle::announce(radio);
    CHECK(rig.take().empty());

    liner.init_subsystems<>();
    CHECK_FALSE(liner.remove_subsystem<Radio>());
    SHEAF_CHECK_THROWS_SAYING(radio.destroy(), "only the authority can destroy it");
    liner.collection().uninit();
    liner.init_subsystems<>();
    CHECK(liner.subsystem<Radio>() == &radio);

    Lifecycle::destroy_from_replication(radio, EndPlayReason::destroyed);
    CHECK(liner.subsystem<Radio>() == nullptr);
    CHECK(rig.take() == "Radio.init Radio.uninit Radio.init Radio.uninit");
}

TEST_CASE("registering a subobject that cannot be networked is an error that names it") {
    const Harbour rig(NetMode::dedicated_server);
    Ship& liner = rig.ship("liner");
    Cook& cook = *liner.add_subsystem<Cook>();
    SHEAF_CHECK_THROWS_SAYING(liner.add_replicated_subobject(cook),
                              cook.path() + ": its class Cook is not replicated()");
    Radio& radio = *liner.add_component<Cabin>().subsystem<Radio>();
    SHEAF_CHECK_THROWS_SAYING(liner.add_replicated_subobject(radio), radio.path() + ": its outer Cabin");
}

}  // namespace core_tests::replicated_subsystem
