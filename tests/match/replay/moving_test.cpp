#include "recording.hpp"

#include <algorithm>
#include <random>

namespace replay_tests::moving {

using sheaf::Object;
using sheaf::Ref;
using sheaf::Replicated;

class Clasp : public Object {
    SHEAF_CLASS(Clasp, Object);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::turns>("turns"); }

public:
    Replicated<int> turns = 0;
};

class Pouch : public Object {
    SHEAF_CLASS(Pouch, Object);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().default_subobject<&Self::clasp>("clasp");
        type.property<&Self::coins>("coins");
        type.property<&Self::notes>("notes");
        type.multicast_rpc<&Self::jingle>("jingle").reliable();
    }

public:
    void jingle() { ++jingles; }

    Replicated<int> coins = 0;
    sheaf::ReplicatedArray<int> notes;
    Ref<Clasp> clasp;
    int jingles = 0;
};

class Cart : public sheaf::Actor {
    SHEAF_CLASS(Cart, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::prize>("prize"); }

public:
    Replicated<Ref<Pouch>> prize;
};

class Trade : public sheaf::GameSubsystem {
    SHEAF_CLASS(Trade, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::skill>("skill"); }
    void on_init() override { ++inits; }

public:
    Replicated<int> skill = 0;
    int inits = 0;
};

class Guild : public sheaf::ManagerActor<Trade> {
    SHEAF_CLASS(Guild, sheaf::ManagerActor<Trade>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

SHEAF_MODULE(caravan, module) {
    module.add<Clasp, Pouch, Cart, Trade, Guild>();
}

sheaf::testing::MatchOptions caravan() {
    return {.modules = {caravan_module()}, .levels = {{.name = "road", .actors = {{"wagon", "Cart"}}}}};
}

template <class T>
T* played(const Viewing& viewing, const std::string& path) {
    return sheaf::cast<T>(viewing.player.engine().find_object(path));
}

TEST_CASE("a moved object keeps its object and its references in a replay, whichever actor is written first") {
    Recording recording(caravan());
    sheaf::World& world = recording.match->world();
    Cart& from = world.spawn<Cart>();
    Cart& to = world.spawn<Cart>();
    Cart& witness = world.spawn<Cart>();
    auto& pouch = from.create_subobject<Pouch>();
    auto& sack = to.create_subobject<Pouch>();
    witness.prize = Ref<Pouch>(&pouch);
    pouch.notes.push_back(1);
    recording.match->step(2);
    const std::string first_path = pouch.path();
    const std::string witness_path = witness.path();

    // The actor that changes first in a tick is written first.
    if (GENERATE(true, false)) to.prize = Ref<Pouch>(&sack);
    pouch.move_to(sack);
    pouch.coins = 5;
    pouch.call<&Pouch::jingle>();
    if (GENERATE(true, false)) from.destroy();
    recording.match->step();
    recording.keep_dump();
    pouch.move_to(to);
    pouch.clasp->turns = 2;
    recording.match->step();
    const std::string last_path = pouch.path();
    recording.finish();

    Viewing viewing(recording.replay());
    viewing.play_to(2);
    const Ref<Pouch> kept(played<Pouch>(viewing, first_path));
    REQUIRE(kept);
    int moves = 0;
    kept->outer_changed().subscribe(*kept, [&](Object& /*previous*/) { ++moves; });
    while (viewing.player.step()) CHECK(viewing.differences(recording) == Lines{});
    REQUIRE(kept);
    CHECK(kept->path() == last_path);
    CHECK(kept->jingles == 1);
    CHECK(moves == 2);
    CHECK(played<Cart>(viewing, witness_path)->prize.get().get() == kept.get());
    CHECK(viewing.warnings == Lines{});
}

TEST_CASE("a subsystem that changes Managers in a replay is not initialised again") {
    Recording recording(caravan());
    auto& from = recording.match->world().spawn<Guild>();
    auto& to = recording.match->world().spawn<Guild>();
    Trade& trade = *from.inners<Trade>().front();
    recording.match->step(2);
    const std::string first_path = trade.path();
    REQUIRE(to.collection().remove(*to.inners<Trade>().front()));
    if (GENERATE(true, false)) recording.match->step();
    trade.move_to(to);
    trade.skill = 3;
    recording.match->step();
    recording.finish();

    Viewing viewing(recording.replay());
    viewing.play_to(2);
    const Ref<Trade> kept(played<Trade>(viewing, first_path));
    viewing.play_to();
    CHECK(viewing.differences(recording) == Lines{});
    REQUIRE(kept);
    CHECK(kept->inits == 1);
    CHECK(kept->skill == 3);
}

/// Creates, writes, moves and destroys at random, often several times to one object in one tick.
class Shuffler {
public:
    Shuffler(sheaf::World& world, unsigned seed) : world_(world), random_(seed) {}

    void act() {
        std::erase_if(pouches_, [](const Ref<Pouch>& each) { return !each || each->is_destroying(); });
        std::vector<Cart*> carts = world_.actors<Cart>();
        std::erase_if(carts, [](const Cart* each) { return each->is_destroying(); });
        if (carts.size() < 3) carts.push_back(&world_.spawn<Cart>());
        Cart& cart = *any_of(carts);
        if (pouches_.size() < 6) pouches_.emplace_back(&cart.create_subobject<Pouch>());
        Pouch& pouch = *any_of(pouches_);
        Pouch& other = *any_of(pouches_);

        const auto roll = static_cast<int>(random_() % 40);
        if (roll < 12) return pouch.move_to(cart);
        if (roll < 24 && !is_inside(other, pouch)) return pouch.move_to(other);
        if (roll < 30) pouch.notes.push_back(roll);
        if (roll < 34) pouch.coins += 1;
        if (roll == 34 || roll == 35) cart.prize = Ref<Pouch>(&pouch);
        if (roll == 36 && pouch.clasp) pouch.clasp->destroy();
        if (roll == 37 || roll == 38) pouch.destroy();
        if (roll == 39 && !cart.net_guid().is_static()) cart.destroy();
    }

private:
    template <class T>
    T any_of(const std::vector<T>& items) {
        return items[random_() % items.size()];
    }
    static bool is_inside(const Object& inner, const Object& outer) {
        return &inner == &outer || (inner.outer() != nullptr && is_inside(*inner.outer(), outer));
    }

    sheaf::World& world_;
    std::mt19937 random_;
    std::vector<Ref<Pouch>> pouches_;
};

TEST_CASE("a replay of random moves holds what the server held at every tick, played to or sought") {
    const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
    CAPTURE(seed);
    Recording recording(caravan());
    Shuffler shuffler(recording.match->world(), seed);
    for (unsigned tick = 1; tick <= 60; ++tick) {
        for (unsigned action = 0; action < tick % 7; ++action) shuffler.act();
        recording.match->step();
        recording.keep_dump();
    }
    recording.finish();

    Viewing viewing(recording.replay());
    check_playing_and_seeking(recording, viewing);
}

}  // namespace replay_tests::moving
