#include "mutator.hpp"
#include "target.hpp"

#include <catch.hpp>

namespace fuzz_targets {

using namespace sheaf::fuzz;

constexpr std::uint32_t mutations = 60;

/// Accepted seeds and refused mutations both show that inputs reach the reader.
void exercise(const Target& target) {
    const Inputs seeds = target.seeds();
    REQUIRE_FALSE(seeds.empty());
    for (std::size_t i = 0; i < seeds.size(); ++i) {
        INFO("seed " << i);
        CHECK(target.run(seeds[i]));
    }
    std::uint32_t refused = 0;
    for (std::uint32_t i = 0; i < mutations; ++i) {
        INFO("mutation " << i);
        if (!target.run(mutate(seeds[i * 7 % seeds.size()], target.syntax, i))) ++refused;
    }
    CHECK(refused > 0);
    CHECK(refused < mutations);
}

TEST_CASE("Each fuzz target accepts its seeds and survives their mutations") {
    for (const Target& target : all_targets()) {
        DYNAMIC_SECTION(target.name) {
            exercise(target);
        }
    }
}

}  // namespace fuzz_targets
