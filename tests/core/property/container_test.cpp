#include "rig.hpp"
#include "tape.hpp"

#include <algorithm>
#include <map>
#include <random>

namespace core_tests::container {
using namespace sheaf;

/// A copy that learns of changes from a container's record of edits alone, as replication does.
template <class Element>
class Follower {
public:
    /// Returns how many elements it was told of.
    std::size_t catch_up(detail::Container& container) {
        const detail::ContainerAccess access{container};
        std::size_t told = 0;
        const auto learn = [&](detail::ElementKey key, detail::FunctionRef<void(detail::ValueWriter&)> write) {
            Tape tape;
            write(tape);
            by_id_[key.id] = {key.order, detail::read_value<Element>(tape)};
            ++told;
        };
        if (access.edits_dropped()) {
            by_id_.clear();
            access.visit_all(learn);
        } else {
            for (const std::uint64_t id : access.removed()) by_id_.erase(id);
            access.visit_edited(learn);
        }
        access.forget_edits();
        return told;
    }

    std::vector<Element> elements() const {
        std::map<std::int64_t, Element> by_order;
        for (const auto& [id, entry] : by_id_) by_order.insert(entry);
        std::vector<Element> ordered;
        ordered.reserve(by_order.size());
        for (const auto& [order, element] : by_order) ordered.push_back(element);
        return ordered;
    }

private:
    std::map<std::uint64_t, std::pair<std::int64_t, Element>> by_id_;
};

auto position(std::vector<int>& vector, std::size_t index) {
    return vector.begin() + static_cast<std::ptrdiff_t>(index);
}

TEST_CASE("an array and its record of edits agree with a vector under random edits") {
    std::mt19937 random(GENERATE(range(1U, 6U)));
    ReplicatedArray<int> array;
    std::vector<int> model;
    Follower<int> follower;
    for (int step = 0; step < 2000; ++step) {
        const std::size_t index = random() % (model.size() + 1);
        const auto choice = random() % 100;
        if (choice < 50 || index == model.size()) {
            array.insert(index, step);
            model.insert(position(model, index), step);
        } else if (choice < 70) {
            array.edit(index) = model[index] = step;
        } else if (choice < 98) {
            array.erase(index);
            model.erase(position(model, index));
        } else {
            const auto is_odd = [](int value) { return value % 2 != 0; };
            REQUIRE(array.erase_if(is_odd) == std::erase_if(model, is_odd));
        }
        if (random() % (step < 1000 ? 4 : 200) != 0) continue;
        follower.catch_up(array);
        REQUIRE(array.get() == model);
        REQUIRE(follower.elements() == model);
    }
}

TEST_CASE("many insertions at one spot keep their order and move few other elements") {
    const std::size_t from_start = GENERATE(0U, 1U, 50U, 99U);
    const bool advancing = GENERATE(false, true);
    std::vector<int> model(100, -1);
    ReplicatedArray<int> array;
    array.assign(model);
    Follower<int> follower;
    follower.catch_up(array);

    constexpr int insertions = 1000;
    std::size_t told = 0;
    for (int i = 0; i < insertions; ++i) {
        const std::size_t index = from_start + (advancing ? i : 0);
        array.insert(index, i);
        model.insert(position(model, index), i);
        told += follower.catch_up(array);
    }
    array.push_back(insertions);
    model.push_back(insertions);
    follower.catch_up(array);
    CHECK(follower.elements() == model);
    CHECK(told < 20 * insertions);
}

TEST_CASE("an index outside an array throws and changes nothing") {
    ReplicatedArray<bool> array{true, false};
    CHECK_THROWS_AS(array[2], std::out_of_range);
    CHECK_THROWS_AS(array.set(2, true), std::out_of_range);
    CHECK_THROWS_AS(array.insert(3, true), std::out_of_range);
    CHECK_THROWS_AS(array.erase(2), std::out_of_range);
    CHECK(array.get() == std::vector{true, false});
    array.clear();
    CHECK_THROWS_AS(array.pop_back(), std::out_of_range);
}

TEST_CASE("a map and its record of edits agree with a std::map under random edits") {
    std::mt19937 random(GENERATE(range(1U, 6U)));
    ReplicatedMap<std::string, int> map;
    std::map<std::string, int> model;
    Follower<std::pair<std::string, int>> follower;
    for (int step = 0; step < 2000; ++step) {
        const std::string key = std::to_string(random() % 30);
        const auto choice = random() % 100;
        if (choice < 60) {
            map.edit(key) += step;
            model[key] += step;
        } else if (choice < 99) {
            REQUIRE(map.erase(key) == (model.erase(key) == 1));
        } else {
            map = {{key, step}};
            model = {{key, step}};
        }
        if (random() % (step < 1000 ? 4 : 200) != 0) continue;
        follower.catch_up(map);
        auto followed = follower.elements();
        std::ranges::sort(followed);
        REQUIRE(map.get() == model);
        REQUIRE(followed == decltype(followed)(model.begin(), model.end()));
    }
    CHECK(map.find("absent") == nullptr);
    CHECK_THROWS_AS(map.at("absent"), std::out_of_range);
}

}  // namespace core_tests::container
