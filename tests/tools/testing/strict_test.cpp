#include "duel_match.hpp"

namespace strict_test {

using namespace duel;

class Sieve : public sheaf::Actor {
    SHEAF_CLASS(Sieve, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }

public:
    sheaf::Replicated<int> forgotten = 0;
};

const sheaf::ModuleDefinition careless{"careless", [](sheaf::ModuleBuilder& module) { module.add<Sieve>(); }};

TEST_CASE("a mistake in a module is a warning, or in a strict match an exception on either side") {
    CHECK(Match({.modules = {careless}}).has_logged("warning: Sieve: describe() omits"));
    CHECK_THROWS_WITH(Match({.modules = {careless}, .strict = true}), ContainsSubstring("Sieve: describe() omits"));
    Match match({.strict = true});
    CHECK_THROWS_WITH(match.join("ada", {.modules = {{careless}}}), ContainsSubstring("Sieve: describe() omits"));
}

TEST_CASE("a mistake in play is a warning, or in a strict match comes out of the step") {
    MatchOptions options = in_level("yard");
    options.strict = GENERATE(false, true);
    Match match(options);
    const MatchClient& ada = match.join("ada");
    match.settle();
    ada.find(crate_of(match))->weight = 99;
    if (options.strict) {
        CHECK_THROWS_WITH(match.step(90), ContainsSubstring("Crate.weight: this client wrote it"));
    } else {
        match.step(90);
        CHECK(ada.has_logged("warning: Crate.weight: this client wrote it"));
    }
    CHECK(ada.is_connected() == !options.strict);
}

}  // namespace strict_test
