#include "stage.hpp"

namespace subsystem_order {

using namespace sample;

/// What the stations of one engine have done, and what the server's do next.
class Logbook : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Logbook, sheaf::EngineSubsystem);

public:
    Lines lines;
    std::function<void(sheaf::Subsystem&)> after_init;
    std::function<void(sheaf::Subsystem&)> after_uninit;
};

class Station : public sheaf::GameSubsystem {
    SHEAF_CLASS(Station, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.abstract().replicated().multicast_rpc<&Self::hail>("hail").reliable();
    }
    void on_init() override { note("init ", &Logbook::after_init); }
    void on_uninit() override { note("uninit ", &Logbook::after_uninit); }
    void note(const std::string& what, std::function<void(sheaf::Subsystem&)> Logbook::* hook) {
        auto* logbook = engine().subsystem<Logbook>();
        if (logbook == nullptr) return;
        logbook->lines.push_back(what + type().class_name());
        if (const auto action = logbook->*hook) action(*this);
    }

public:
    void hail() { ++hails; }

    int hails = 0;
};

class Galley : public Station {
    SHEAF_CLASS(Galley, Station);
};
class Helm : public Station {
    SHEAF_CLASS(Helm, Station);
};
class Spyglass : public sheaf::Object {
    SHEAF_CLASS(Spyglass, sheaf::Object);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};
class Lookout : public Station {
    SHEAF_CLASS(Lookout, Station);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.default_subobject<&Self::spyglass_>("spyglass"); }
    Ref<Spyglass> spyglass_;
};

class Ship : public sheaf::ManagerActor<Station> {
    SHEAF_CLASS(Ship, sheaf::ManagerActor<Station>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

SHEAF_MODULE(ships, module) {
    module.add<Logbook, Station, Galley, Helm, Spyglass, Lookout, Ship>();
}

struct Voyage {
    Voyage() { match.settle(); }
    Voyage(const Voyage&) = delete;
    Voyage& operator=(const Voyage&) = delete;
    ~Voyage() { logbook.after_init = logbook.after_uninit = {}; }

    Match match{{.modules = {ships_module()}}};
    MatchClient& ada = match.join("ada");
    Logbook& logbook = *match.engine().subsystem<Logbook>();
    Ship& ship = match.world().spawn<Ship>();
};

TEST_CASE_METHOD(Voyage, "A subsystem that ends while its collection starts does so before later ones begin") {
    ship.collection().uninit();
    match.settle();
    Lines& heard = ada.engine().subsystem<Logbook>()->lines;
    heard.clear();
    logbook.lines.clear();

    logbook.after_init = [&](sheaf::Subsystem& station) {
        if (!station.is_a<Helm>()) return;
        ship.subsystem<Galley>()->call<&Station::hail>();
        ship.remove_subsystem<Galley>();
    };
    ship.collection().init();
    converge(match);
    CHECK(logbook.lines == Lines{"init Galley", "init Helm", "uninit Galley", "init Lookout"});
    CHECK(heard == logbook.lines);
}

TEST_CASE_METHOD(Voyage, "A subsystem that is called before its predecessors is not replaced by them") {
    int ended = 0;
    logbook.after_uninit = [&](sheaf::Subsystem& station) {
        Helm* successor = ship.add_subsystem<Helm>();
        if (++ended == 1)
            ship.remove_subsystem<Helm>();
        else
            successor->call<&Station::hail>();
        sheaf::cast<Station>(&station)->call<&Station::hail>();
    };
    ship.remove_subsystem<Helm>();
    converge(match);
    const Helm* helm = ada.find(ship)->subsystem<Helm>();
    REQUIRE(helm != nullptr);
    CHECK(helm->hails == 1);
}

}  // namespace subsystem_order
