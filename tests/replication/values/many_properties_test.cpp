#include "stage.hpp"

namespace many_properties {

using namespace sample;

// clang-format off
#define TEN(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define HUNDRED(each, n) TEN(each, n##0) TEN(each, n##1) TEN(each, n##2) TEN(each, n##3) TEN(each, n##4) \
                         TEN(each, n##5) TEN(each, n##6) TEN(each, n##7) TEN(each, n##8) TEN(each, n##9)
#define DECLARE(name) Replicated<int> name = 0;
#define DESCRIBE(name) type.property<&Self::name>(#name);
// clang-format on

class Wide : public sheaf::Actor {
    SHEAF_CLASS(Wide, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        HUNDRED(DESCRIBE, a)
        HUNDRED(DESCRIBE, b)
    }

public:
    HUNDRED(DECLARE, a)
    HUNDRED(DECLARE, b)
};

#undef TEN
#undef HUNDRED
#undef DECLARE
#undef DESCRIBE

SHEAF_MODULE(wide, module) {
    module.add<Wide>();
}

TEST_CASE("A class may have hundreds of properties, and pays only for those that change") {
    Stage stage({.modules = {game_module(), wide_module()}});
    auto& wide = stage.match.world().spawn<Wide>([](Wide& each) { each.a00 = each.a64 = each.b28 = 1; });
    stage.calm();

    const Wiretap tap(stage.ada);
    wide.a64 = 2;
    wide.b99 = 3;
    converge(stage.match);
    const Wide& copy = copy_of(stage.ada, wide);
    CHECK(std::vector<int>{copy.a00, copy.a64, copy.b28, copy.b99} == std::vector{1, 2, 1, 3});
    CHECK(tap.bytes() <= 16);
}

}  // namespace many_properties
