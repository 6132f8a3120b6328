#include <sheaf/net/detail/id_map.hpp>

#include <catch.hpp>

#include <map>
#include <random>
#include <ranges>

namespace id_map_test {

TEST_CASE("an id map agrees with an ordered map, whatever the gaps between its ids") {
    sheaf::detail::IdMap<int> map;
    std::map<std::uint32_t, int> model;
    std::mt19937 random(1);
    for (int step = 0; step < 2000; ++step) {
        const auto id = static_cast<std::uint32_t>((random() % 12) + (random() % 4 == 0 ? 0xfffffff4 : 0));
        const int* const found = map.find(id);
        REQUIRE((found != nullptr) == model.contains(id));
        if (found != nullptr) {
            REQUIRE((*found == model.at(id) && &map.at(id) == found));
            REQUIRE(map.erase(id));
            REQUIRE_FALSE(map.erase(id));
            model.erase(id);
        } else {
            map.insert(id, step);
            model[id] = step;
        }
        REQUIRE(std::ranges::equal(map.values(), std::views::values(model)));
    }
}

}  // namespace id_map_test
