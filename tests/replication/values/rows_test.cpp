#include "stage.hpp"

#include <sheaf/serialize.hpp>

#include <temp_folder.hpp>

namespace rows {

using namespace sample;
using sheaf::Row;

struct Ware {
    int price = 0;
    std::string story;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(price), CEREAL_NVP(story));
    }
};

class Stall : public sheaf::Actor {
    SHEAF_CLASS(Stall, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::offers>("offers");
        type.server_request<&Self::swap>("swap").open_to_all();
    }

public:
    sheaf::Result<Row<Ware>> swap(Row<Ware> given) { return std::exchange(offers.edit().front(), given); }

    Replicated<std::vector<Row<Ware>>> offers;
};

SHEAF_MODULE(stalls, module) {
    module.add<Stall>().table<Ware>("wares").table<Ware>("relics");
}

TEST_CASE("A row crosses the wire as a few bits, in both directions") {
    const support::TempFolder folder;
    std::string file = "format = 1\n";
    for (int price = 0; price < 100; ++price)
        file +=
            "[ware_number_" + std::to_string(price) + "]\nstory = 'long ago'\nprice = " + std::to_string(price) + "\n";
    folder.write("tables/wares.toml", file);
    folder.write("tables/relics.toml", "format = 1\n[crown]\nprice = 999\n");
    Stage stage({.modules = {game_module(), stalls_module()}, .content_dirs = {folder.root()}});
    auto& stall = stage.match.world().spawn<Stall>();
    stage.calm();

    const Wiretap wiretap(stage.ada);
    stall.offers = stage.match.engine().table<Ware>("wares").rows();
    stall.offers.edit().emplace_back();
    stage.match.step();
    // Six to ten bits say which row, and one which table.
    CHECK(wiretap.bytes() < 100 * 9 / 8 + 20);
    Stall& copy = copy_of(stage.ada, stall);
    REQUIRE((copy.offers.get() == stall.offers.get()));
    CHECK(copy.offers->front().get() == stage.ada.engine().table<Ware>("wares").find("ware_number_0").get());

    const auto pending = copy.request<&Stall::swap>(stage.ada.engine().table<Ware>("relics").find("crown"));
    converge(stage.match);
    REQUIRE(pending.result() != nullptr);
    CHECK(pending.result()->value().name() == "ware_number_0");
    CHECK(copy.offers->front()->price == 999);
}

}  // namespace rows
