#include "stage.hpp"

namespace many_properties {

using namespace sample;

// clang-format off
#define SHEAF_TEN(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define SHEAF_HUNDRED(each, n) SHEAF_TEN(each, n##0) SHEAF_TEN(each, n##1) SHEAF_TEN(each, n##2) SHEAF_TEN(each, n##3) SHEAF_TEN(each, n##4) \
                         SHEAF_TEN(each, n##5) SHEAF_TEN(each, n##6) SHEAF_TEN(each, n##7) SHEAF_TEN(each, n##8) SHEAF_TEN(each, n##9)
#define SHEAF_DECLARE(name) Replicated<int> name = 0;
#define SHEAF_DESCRIBE(name) type.property<&Self::name>(#name);
// clang-format on

class Wide : public sheaf::Actor {
    SHEAF_CLASS(Wide, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        SHEAF_HUNDRED(SHEAF_DESCRIBE, a)
        SHEAF_HUNDRED(SHEAF_DESCRIBE, b)
    }

public:
    SHEAF_HUNDRED(SHEAF_DECLARE, a)
    SHEAF_HUNDRED(SHEAF_DECLARE, b)
};

#undef SHEAF_TEN
#undef SHEAF_HUNDRED
#undef SHEAF_DECLARE
#undef SHEAF_DESCRIBE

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
