#include "duel_match.hpp"

#include <sheaf/replication/detail/schema.hpp>

namespace schema_check_test {

using namespace duel;

enum class Change : std::uint8_t { none, range, start, visibility, initial, extra, missing, order, reliability, part };

class Hinge : public sheaf::Component {
    SHEAF_CLASS(Hinge, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

/// One class as different builds of a game have it.
template <Change What, class Width = int>
class Gate : public sheaf::Actor {
    SHEAF_CLASS(Gate, sheaf::Actor);

public:
    sheaf::Replicated<Width> width = Width{What == Change::start ? 2 : 1};
    sheaf::Replicated<bool> open = false;
    sheaf::Replicated<bool> rusty = false;

    void knock() { open = true; }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        if (What == Change::order) type.template property<&Self::open>("open");
        type.template property<&Self::width>("width")
            .visibility(What == Change::visibility ? sheaf::Visibility::owner_only : sheaf::Visibility::everyone)
            .initial_only(What == Change::initial);
        if constexpr (What == Change::range) type.template property<&Self::width>("width").range(0, 9);
        if (What != Change::missing) type.template property<&Self::open>("open");
        if (What == Change::extra) type.template property<&Self::rusty>("rusty");
        type.template server_rpc<&Self::knock>("knock").reliable(What == Change::reliability);
        if (What == Change::part) type.template default_subobject<Hinge>("hinge");
    }
};

using PlainGate = Gate<Change::none>;

template <class... Classes>
std::vector<sheaf::ModuleDefinition> build_with() {
    return {{"gates", [](sheaf::ModuleBuilder& module) { module.add<Classes...>(); }}};
}

std::uint32_t gate_checksum(const sheaf::Engine& engine) {
    return sheaf::detail::class_checksum(*engine.find_class("Gate"));
}

TEST_CASE("a client with its classes in another order, and more of them, plays") {
    Match match({.modules = build_with<PlainGate, Hinge>()});
    auto& gate = match.world().spawn<PlainGate>();
    gate.width = 4;
    const MatchClient& ada = match.join("ada", {.modules = build_with<Crate, Hinge, PlainGate>()});
    match.settle();
    CHECK(ada.find(gate)->width == 4);
    CHECK(gate_checksum(ada.engine()) == gate_checksum(match.engine()));
}

template <class Other>
void check_refusal(const std::string& field) {
    Match match({.modules = build_with<PlainGate, Hinge>()});
    const MatchClient& ada = match.join("ada", {.modules = build_with<Other, Hinge>()});
    match.step();
    CHECK(cause_of(ada) == DisconnectCause::refused);
    CHECK_THAT(ada.reason(), ContainsSubstring("the class Gate differs") && ContainsSubstring(field));
    CHECK(ada.has_logged(ada.reason()));
    CHECK(match.has_logged(ada.reason()));
    CHECK(!match.has_logged("joined"));
    CHECK(gate_checksum(ada.engine()) != gate_checksum(match.engine()));
}

TEST_CASE("a client whose class differs is refused, with the class and the field named on both sides") {
    check_refusal<Gate<Change::none, float>>("property width");
    check_refusal<Gate<Change::range>>("integer 0 to 9");
    check_refusal<Gate<Change::start>>("default 2");
    check_refusal<Gate<Change::visibility>>("owner only");
    check_refusal<Gate<Change::initial>>("initial only");
    check_refusal<Gate<Change::extra>>("the server lacks its property rusty");
    check_refusal<Gate<Change::missing>>("the client lacks its property open");
    check_refusal<Gate<Change::order>>("the server lists its property width where the client lists its property open");
    check_refusal<Gate<Change::reliability>>("RPC knock");
    check_refusal<Gate<Change::part>>("default subobject hinge");
}

TEST_CASE("a client that lacks a class names it and its module") {
    Match match({.modules = build_with<PlainGate, Hinge>()});
    CHECK(match.join("ada", {.modules = build_with<PlainGate>()}).reason() ==
          "the client lacks the class Hinge of the module gates");
}

}  // namespace schema_check_test
