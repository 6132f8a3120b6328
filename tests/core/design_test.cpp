#include <catch.hpp>
#include <sheaf/sheaf.hpp>
#include <sheaf/serialize.hpp>
#include <sheaf/core/detail/value_tree.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <iostream>
namespace design {
class MatchSubsystem : public sheaf::GameSubsystem {
    SHEAF_CLASS(MatchSubsystem, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }
};
struct V { int a=0; template<class A> void serialize(A& ar, std::uint32_t) { ar(a); } };
struct Item { std::string name; int count=0; sheaf::Ref<sheaf::Actor> r; sheaf::Vec3 v{}; std::map<int,sheaf::Vec3> m; std::array<int,2> arr{}; std::variant<int,std::string> var; V vv; std::unique_ptr<int> p; std::vector<Item> kids;
 template<class A> void serialize(A& ar){ ar(CEREAL_NVP(name), CEREAL_NVP(count), r, v, m, arr, var, vv, p, kids);} };
class ScoreSubsystem : public MatchSubsystem {
    SHEAF_CLASS(ScoreSubsystem, MatchSubsystem);
public:
    sheaf::Replicated<int> total = 0;
    sheaf::Replicated<Item> item;
    sheaf::Replicated<std::string> s = "x";
    sheaf::ReplicatedArray<bool> flags{true,false};
    sheaf::ReplicatedMap<std::string,int> map;
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().tick_interval(0.5s);
        type.property<&Self::total>("total").range(0, 1000).on_rep<&Self::on_total>();
        type.property<&Self::item>("item");
        type.property<&Self::s>("s");
        type.property<&Self::flags>("flags");
        type.property<&Self::map>("map");
        type.multicast_rpc<&Self::announce>("announce").reliable();
    }
private:
    void on_init() override {}
    void on_tick(sheaf::Seconds) override { if (has_authority()) call<&Self::announce>("still playing"); }
    void on_total(int) {}
    void announce(const std::string&) { total += 5; }
};
class MatchManager : public sheaf::Manager<MatchSubsystem> {
    SHEAF_CLASS(MatchManager, sheaf::Manager<MatchSubsystem>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};
SHEAF_MODULE(match, module) { module.add<MatchSubsystem, ScoreSubsystem, MatchManager>(); }
TEST_CASE("design") {
    sheaf::Engine engine({.modules={match_module()}});
    auto& m = engine.open_level({}).spawn<sheaf::Actor>().add_component<MatchManager>();
    for (int i=0;i<30;i++) engine.tick(1.0s/30);
    CHECK(m.subsystem<ScoreSubsystem>()->total == 10);
    CHECK(m.subsystem<ScoreSubsystem>()->s == "x");
    CHECK(m.actor().location == sheaf::Vec3(0));
    std::cout << m.subsystem<ScoreSubsystem>()->path() << sheaf::detail::signature_of(*engine.class_of<ScoreSubsystem>().info().properties[1].type).substr(0,300) << sizeof(sheaf::Actor);
}
}
