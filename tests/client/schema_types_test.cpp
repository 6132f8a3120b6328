#include "catch.hpp"

#include <sheaf/serialize.hpp>
#include <sheaf/testing.hpp>

#include <cereal/types/map.hpp>

namespace schema_types_test {

template <class Map>
struct Prices {
    Map by_item;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(by_item));
    }
};
using Old = Prices<std::map<int, int>>;
using New = Prices<std::map<std::string, float>>;

template <class Value = Old, class Element = Old, class Key = std::map<int, int>, class Argument = Old,
          class Input = Old>
class Stall : public sheaf::Actor {
    SHEAF_CLASS(Stall, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.template property<&Self::value>("value");
        type.template property<&Self::elements>("elements");
        type.template property<&Self::keys>("keys");
        type.template server_rpc<&Self::offer>("offer");
        type.template input<&Self::haggle>("haggle");
    }

    void offer(const Argument& /*prices*/) {}
    void haggle(const Input& /*prices*/, const sheaf::Step& /*step*/) {}

public:
    sheaf::Replicated<Value> value;
    sheaf::ReplicatedArray<Element> elements;
    sheaf::ReplicatedMap<Key, int> keys;
};

template <class Class>
std::vector<sheaf::ModuleDefinition> stall_module() {
    return {{"stalls", [](sheaf::ModuleBuilder& module) { module.add<Class>(); }}};
}

template <class Class>
std::string refusal_of() {
    sheaf::testing::Match match({.modules = stall_module<Stall<>>()});
    return match.join("ada", {.modules = stall_module<Class>()}).reason();
}

TEST_CASE("a client with other types inside one of cereal's containers is refused by class and field") {
    using Key = std::map<int, int>;
    const std::string start = "the class Stall differs: its ";
    CHECK(refusal_of<Stall<>>().empty());
    CHECK_THAT(refusal_of<Stall<New>>(),
               ContainsSubstring(start + "property value") && ContainsSubstring("key:string"));
    CHECK_THAT((refusal_of<Stall<Old, New>>()), ContainsSubstring(start + "property elements"));
    CHECK_THAT((refusal_of<Stall<Old, Old, std::map<std::string, float>>>()),
               ContainsSubstring(start + "property keys"));
    CHECK_THAT((refusal_of<Stall<Old, Old, Key, New>>()), ContainsSubstring(start + "RPC offer"));
    CHECK_THAT((refusal_of<Stall<Old, Old, Key, Old, New>>()), ContainsSubstring(start + "RPC haggle"));
}

}  // namespace schema_types_test
