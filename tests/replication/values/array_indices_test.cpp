#include "stage.hpp"

#include <random>

namespace array_indices {

using namespace sample;

/// Keeps a copy of its array from the callbacks alone, as a UI would.
class Shelf : public sheaf::Actor {
    SHEAF_CLASS(Shelf, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated()
            .property<&Self::books>("books")
            .group_only()
            .on_added<&Self::on_added>()
            .on_changed<&Self::on_changed>()
            .on_removed<&Self::on_removed>();
    }
    void on_added(std::size_t index, int book) {
        if (index > mirror.size()) throw std::out_of_range("an addition past the end");
        mirror.insert(mirror.begin() + static_cast<std::ptrdiff_t>(index), book);
    }
    void on_changed(std::size_t index, int book, int previous) {
        CHECK(std::exchange(mirror.at(index), book) == previous);
    }
    void on_removed(std::size_t index, int book) {
        CHECK(mirror.at(index) == book);
        mirror.erase(mirror.begin() + static_cast<std::ptrdiff_t>(index));
    }

public:
    sheaf::ReplicatedArray<int> books;
    std::vector<int> mirror;
};

SHEAF_MODULE(shelves, module) {
    module.add<Shelf>();
}

void edit(sheaf::ReplicatedArray<int>& books, std::mt19937& random) {
    const auto book = static_cast<int>(random() % 1000);
    const auto choice = random() % 40;
    if (choice == 0)
        books.assign({book, book + 1});
    else if (choice < 20 || books.empty())
        books.insert(choice < 8 ? books.size() / 2 : random() % (books.size() + 1), book);
    else if (choice < 30)
        books.erase(random() % books.size());
    else
        books.set(random() % books.size(), book);
}

TEST_CASE("Callbacks with indices keep a list equal to the array, on a bad link and in and out of view") {
    const bool is_placed = GENERATE(false, true);
    const auto stock = [](sheaf::Actor& shelf) { static_cast<Shelf&>(shelf).books.assign({1, 2, 3}); };
    Match match({.modules = {shelves_module()},
                 .levels = {{.name = "library", .actors = {{"Shelf", "Shelf", stock}}}},
                 .net_mode = sheaf::NetMode::listen_server,
                 .link = bad_link(),
                 .trace = false});
    Shelf& shelf = is_placed ? placed<Shelf>(match.world(), "Shelf") : match.world().spawn<Shelf>(stock);
    shelf.set_group("readers");
    match.game().connections().front()->join_group("readers");
    const MatchClient& ada = match.join("ada");
    std::mt19937 random(5);
    std::size_t longest = 0;
    for (int round = 0; round < 400; ++round) {
        if (round % 100 == 0) ada.connection().join_group("readers");
        if (round % 100 == 70) ada.connection().leave_group("readers");
        if (round % 130 == 40) shelf.set_relevance(sheaf::Relevance::owner_only());
        if (round % 130 == 55) shelf.set_relevance(sheaf::Relevance::always());
        for (auto edits = random() % 5; edits > 0; --edits) edit(shelf.books, random);
        match.step();
        REQUIRE(shelf.mirror == shelf.books.get());
        const Shelf* copy = ada.find(shelf);
        if (copy == nullptr) continue;
        REQUIRE(copy->mirror == copy->books.get());
        longest = std::max(longest, copy->mirror.size());
    }
    CHECK(longest > 10);
    converge(match);
}

}  // namespace array_indices
