#include "recording.hpp"

#include <sheaf/serialize.hpp>

namespace replay_tests::tables {

using sheaf::Row;

struct Ware {
    int price = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(price));
    }
};

class Stall : public sheaf::Actor {
    SHEAF_CLASS(Stall, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::special>("special");
        type.property<&Self::shelf>("shelf").on_added<&Self::on_added>().on_removed<&Self::on_removed>();
        type.multicast_rpc<&Self::praise>("praise").reliable();
    }
    void on_added(std::size_t index, const Row<Ware>& ware) {
        REQUIRE(index <= mirror.size());
        mirror.emplace(mirror.begin() + static_cast<std::ptrdiff_t>(index), ware.name());
    }
    void on_removed(std::size_t index, const Row<Ware>& /*ware*/) {
        REQUIRE(index < mirror.size());
        mirror.erase(mirror.begin() + static_cast<std::ptrdiff_t>(index));
    }

public:
    void praise(Row<Ware> ware) { praised = ware.name(); }

    sheaf::Replicated<Row<Ware>> special;
    sheaf::ReplicatedArray<Row<Ware>> shelf;
    Lines mirror;  ///< The shelf, from the callbacks alone.
    std::string praised;
};

SHEAF_MODULE(bazaar, module) {
    module.add<Stall>().table<Ware>("wares");
}

Row<Ware> ware(const sheaf::Object& context, std::string_view name) {
    return context.engine().table<Ware>("wares").find(name);
}

/// A placed stall starts with an axe. In tick 3 it gets a bow ahead of that, which becomes its special.
struct Market {
    Market() {
        set_wares("[axe]\nprice = 5\n[bow]\nprice = 9\n");
        const auto stock = [](sheaf::Actor& stall) { static_cast<Stall&>(stall).shelf.push_back(ware(stall, "axe")); };
        recording.emplace(
            sheaf::testing::MatchOptions{.modules = {bazaar_module()},
                                         .content_dirs = {content.root()},
                                         .levels = {{.name = "square", .actors = {{"stall", "Stall", stock}}}}});
        recording->match->step(2);
        recording->keep_dump();
        Stall& stall = *recording->match->world().find_actor<Stall>();
        stall.shelf.insert(0, ware(stall, "bow"));
        stall.special = ware(stall, "bow");
        stall.call<&Stall::praise>(ware(stall, "axe"));
        recording->match->step();
        recording->finish();
    }

    void set_wares(const std::string& rows) const { content.write("tables/wares.toml", "format = 1\n" + rows); }
    sheaf::ReplayOptions replay() const {
        sheaf::ReplayOptions options = recording->replay();
        options.content_dirs = {content.root()};
        return options;
    }

    support::TempFolder content;
    std::optional<Recording> recording;
};

const Stall& stall_in(const Viewing& viewing) {
    return *viewing.player.world()->find_actor<Stall>();
}

TEST_CASE("a replay holds rows, and a placed array's callbacks start from its first elements") {
    const Market market;
    Viewing viewing(market.replay());
    CHECK(stall_in(viewing).mirror == Lines{"axe"});
    viewing.play_to();
    CHECK(stall_in(viewing).mirror == Lines{"bow", "axe"});
    CHECK(stall_in(viewing).praised == "axe");
    viewing.player.seek(1);
    CHECK(stall_in(viewing).mirror == Lines{"axe"});
    check_playing_and_seeking(*market.recording, viewing);
}

TEST_CASE("a replay finds rows by name in a table that has changed") {
    const Market market;
    market.set_wares("[apple]\nprice = 1\n[axe]\nprice = 6\n[bell]\nprice = 2\n[bow]\nprice = 10\n");
    Viewing viewing(market.replay());
    viewing.play_to();
    CHECK(viewing.differences(*market.recording) == Lines{});
    CHECK(stall_in(viewing).special.get()->price == 10);
    CHECK(viewing.warnings == Lines{});
}

TEST_CASE("a row that the game no longer has plays as none, with one warning") {
    const Market market;
    market.set_wares("[axe]\nprice = 5\n");
    Viewing viewing(market.replay());
    viewing.play_to();
    CHECK_FALSE(viewing.player.failure());
    CHECK_FALSE(stall_in(viewing).special.get());
    CHECK(stall_in(viewing).mirror == Lines{"", "axe"});
    REQUIRE(viewing.warnings.size() == 1);
    CHECK_THAT(viewing.warnings.front(), ContainsSubstring("the row wares/bow"));
}

}  // namespace replay_tests::tables
