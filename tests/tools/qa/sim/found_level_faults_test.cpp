// Each test is a fault that sheaf-sim found in added levels, survivors or saves, cut down to its cause.

#include <sheaf/server/save_store.hpp>
#include <sheaf/testing.hpp>

#include <catch.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace sim_tests::level_faults {

using sheaf::EndPlayReason;
using Lines = std::vector<std::string>;

/// What the objects of one side have seen.
class Diary : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Diary, sheaf::EngineSubsystem);

public:
    Lines lines;
    sheaf::Ref<sheaf::Object> address;
};

class Wheel : public sheaf::Component {
    SHEAF_CLASS(Wheel, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().saved(); }
};

class Cart : public sheaf::Actor {
    SHEAF_CLASS(Cart, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().saved().default_subobject<Wheel>("wheel");
        type.property<&Self::load>("load").saved().on_rep<&Self::on_load>();
    }

public:
    sheaf::Replicated<int> load;

private:
    void note(const std::string& line) { find_subsystem<Diary>()->lines.push_back(line); }
    void on_load(int previous) { note(std::to_string(previous) + " became " + std::to_string(load)); }
    void on_end_play(EndPlayReason /*reason*/) override {
        note("ended with wheels: " + std::to_string(components().size()));
    }
};

class Letter : public sheaf::Object {
    SHEAF_CLASS(Letter, sheaf::Object);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().saved();
        type.property<&Self::pages>("pages");
        type.multicast_rpc<&Self::rustle>("rustle").reliable();
        type.multicast_rpc<&Self::unfold>("unfold").reliable();
        type.multicast_rpc<&Self::address>("address").reliable();
    }

public:
    sheaf::Replicated<int> pages;

    void address(const sheaf::Ref<sheaf::Object>& target) { find_subsystem<Diary>()->address = target; }
    void unfold() { find_subsystem<Diary>()->lines.push_back("pages: " + std::to_string(pages)); }
    void rustle() { find_subsystem<Diary>()->lines.emplace_back("rustled"); }
};

class Courier : public sheaf::Actor {
    SHEAF_CLASS(Courier, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().survives_travel();
        type.property<&Self::news>("news");
        type.server_rpc<&Self::hail>("hail").reliable().open_to_all();
        type.multicast_rpc<&Self::whistle>("whistle").reliable();
    }

public:
    sheaf::Replicated<std::string> news;

    void whistle() { find_subsystem<Diary>()->lines.push_back("whistled in " + outer()->name()); }
    void hail() { find_subsystem<Diary>()->lines.emplace_back("hailed"); }
};

class Coach : public Courier {
    SHEAF_CLASS(Coach, Courier);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.default_subobject<Wheel>("wheel"); }
};

class Drover : public sheaf::Actor {
    SHEAF_CLASS(Drover, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().saved().survives_travel();
        type.property<&Self::charge>("charge").saved();
    }

public:
    sheaf::Replicated<sheaf::Ref<sheaf::Actor>> charge;
};

class Post : public sheaf::WorldSubsystem {
    SHEAF_CLASS(Post, sheaf::WorldSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

/// Only its player's section saves it.
class Mule : public sheaf::Actor {
    SHEAF_CLASS(Mule, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::brand>("brand").initial_only().saved();
        type.property<&Self::miles>("miles").saved();
    }

public:
    sheaf::Replicated<int> brand;
    sheaf::Replicated<int> miles;
};

class Stable : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Stable, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::best>("best").saved();
        type.property<&Self::news>("news");
    }

public:
    sheaf::Replicated<std::string> news;
    sheaf::Replicated<sheaf::Ref<Mule>> best;
};

SHEAF_MODULE(carts, module) {
    module.add<Diary, Wheel, Cart, Letter, Courier, Coach, Drover, Post, Mule, Stable>();
}

struct Yard {
    Yard() { match.settle(); }

    /// The client hears nothing of it until its link is mended.
    void travel_unheard(const std::string& level) {
        ada.set_link({.loss = 1});
        REQUIRE(match.game().travel(level));
        match.step(2);
    }

    sheaf::LevelDescription yard{.name = "yard", .package = "carts", .actors = {{"cart", "Cart"}}};
    sheaf::LevelDescription shed{.name = "shed", .package = "carts"};
    sheaf::testing::Match match{
        {.modules = {carts_module()}, .levels = {yard, shed}, .net_mode = sheaf::NetMode::listen_server}};
    Cart& cart = *match.world().find_actor<Cart>();
    sheaf::testing::MatchClient& ada = match.join("ada");
    Lines& host_lines = match.engine().subsystem<Diary>()->lines;
    Lines& ada_lines = ada.engine().subsystem<Diary>()->lines;
};

TEST_CASE_METHOD(Yard, "A placed actor that moves ends on a client with its subobjects") {
    cart.move_to(match.world().add_level("shed"));
    match.settle();
    CHECK(ada_lines == Lines{"ended with wheels: 1"});
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Yard, "A placed actor that moves ends on a client without a component that was just destroyed") {
    cart.load = 3;
    match.settle();
    cart.components().front()->destroy();
    cart.move_to(match.world().add_level("shed"));
    match.settle();
    CHECK(std::ranges::count(ada_lines, "ended with wheels: 0") == 1);
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Yard, "The host hears only of real changes to a placed actor that moves") {
    cart.load = 3;
    match.settle();
    Lines expected{"0 became 3"};
    SECTION("without any") {}
    SECTION("with one just before") {
        cart.load = 4;
        expected.emplace_back("3 became 4");
    }
    cart.move_to(match.world().add_level("shed"));
    match.settle();
    CHECK(host_lines == expected);
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Yard, "A call runs on an object that has since left a survivor, and ended with the old world") {
    auto& courier = match.world().spawn<Courier>();
    auto& letter = courier.create_subobject<Letter>();
    match.settle();
    ada.set_link({.loss = 1});
    letter.call<&Letter::rustle>();
    match.step();
    letter.move_to(cart);
    // The cart's last state is sent only for the sake of a call.
    cart.create_subobject<Letter>().call<&Letter::rustle>();
    match.step();
    REQUIRE(match.game().travel("shed"));
    match.step(2);
    ada.set_link({});
    match.settle();
    CHECK(std::ranges::count(ada_lines, "rustled") == 2);
}

TEST_CASE_METHOD(Yard, "A call runs on a survivor that a travel has brought back into its caller's view") {
    auto& courier = match.world().spawn<Courier>();
    match.settle();
    ada.set_link({.loss = 1}, {});
    courier.move_to(match.world().add_level("shed", {.group = "others"}));
    match.step();
    REQUIRE(match.game().travel("shed"));
    match.step(2);
    REQUIRE(ada.world().find_actor<Courier>()->call<&Courier::hail>() == sheaf::CallResult::queued);
    match.step(2);
    ada.set_link({});
    match.settle();
    CHECK(std::ranges::count(host_lines, "hailed") == 1);
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Yard, "A travel does not part a survivor from what it was sent together with, and its calls wait") {
    auto& courier = match.world().spawn<Courier>();
    auto& wagon = match.world().spawn<Cart>();
    match.settle();
    const Courier& adas_courier = *ada.find(courier);
    const sheaf::Ref<Cart> adas_wagon(ada.find(wagon));
    ada.set_link({.loss = 1});
    const std::string news(GENERATE(std::size_t{1}, std::size_t{5000}), 'x');
    courier.news = news;
    wagon.destroy();
    match.world().send_together(courier, wagon);
    match.step();
    travel_unheard("shed");
    std::string home = "shed";
    if (GENERATE(false, true)) courier.move_to(match.world().add_level("yard", {.name = home = "annex"}));
    courier.call<&Courier::whistle>();
    match.step();

    ada.set_link({.delay = std::chrono::milliseconds(100)});
    REQUIRE(match.step_until([&] { return !adas_wagon; }));
    CHECK(adas_courier.news.get() == news);
    CHECK(adas_courier.outer()->name() == "yard");
    match.settle();
    CHECK(std::ranges::count(ada_lines, "whistled in " + home) == 1);
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Yard, "A loading client gets a survivor's change with that of a game-instance subsystem") {
    auto& courier = match.world().spawn<Courier>();
    Stable& stable = *match.game().subsystem<Stable>();
    match.settle();
    const Courier& adas_courier = *ada.find(courier);
    travel_unheard("shed");
    courier.news = "sold";
    stable.news = "sold";
    match.world().send_together(courier, stable);

    ada.set_link({.delay = std::chrono::milliseconds(100)});
    REQUIRE(match.step_until([&] { return ada.find(stable)->news.get() == "sold"; }));
    CHECK(adas_courier.news.get() == "sold");
}

TEST_CASE_METHOD(Yard, "What moves into a survivor just before a travel stays the same object") {
    auto& courier = match.world().spawn<Courier>();
    auto& letter = match.world().spawn<Cart>().create_subobject<Letter>();
    match.settle();
    const sheaf::Ref<Letter> adas_letter(ada.find(letter));
    int ends = 0;
    const sheaf::ScopedSubscription counting = adas_letter->outer()->inner_removed().subscribe(
        [&](sheaf::Object& inner) { ends += inner.is_a<Letter>() && inner.is_destroying() ? 1 : 0; });
    letter.move_to(courier);
    travel_unheard("shed");
    ada.set_link({});
    match.settle();
    CHECK(ends == 0);
    CHECK(adas_letter.get() == ada.find(letter));
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Yard,
                 "A call on what has left a survivor finds its new values, in a world that the client only visits") {
    auto& letter = match.world().spawn<Courier>().create_subobject<Letter>();
    match.settle();
    travel_unheard("shed");
    auto& wagon = match.world().spawn<Cart>();
    letter.move_to(wagon);
    letter.pages = 2;
    letter.call<&Letter::unfold>();
    match.step();
    letter.destroy();
    match.step();
    travel_unheard("yard");
    ada.set_link({});
    match.settle();
    CHECK(std::ranges::count(ada_lines, "pages: 2") == 1);
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Yard,
                 "A reference to a survivor's hidden default subobject is pending once the survivor leaves view") {
    auto& coach = match.world().spawn<Coach>();
    match.settle();
    coach.create_subobject<Letter>().call<&Letter::address>(sheaf::Ref<sheaf::Object>(coach.component<Wheel>()));
    coach.set_subobject_visibility(*coach.component<Wheel>(), sheaf::Visibility::owner_only);
    match.settle();
    REQUIRE(match.game().travel("shed"));
    match.settle();
    coach.set_relevance(sheaf::Relevance::owner_only());
    match.settle();
    CHECK(ada.engine().subsystem<Diary>()->address.state() == sheaf::RefState::pending);
}

TEST_CASE_METHOD(Yard,
                 "A reference into a level that was removed before its client could load it ends with the world") {
    travel_unheard("shed");
    sheaf::Level& annex = match.world().add_level("yard");
    auto& wagon = match.world().spawn<Cart>();
    wagon.create_subobject<Letter>().call<&Letter::address>(sheaf::Ref<sheaf::Object>(annex.find_placed("cart")));
    wagon.destroy();
    match.step();
    match.world().remove_level(annex);
    match.step();
    ada.set_link({});
    match.settle();
    REQUIRE(match.game().travel("shed"));
    match.settle();
    CHECK(ada.engine().subsystem<Diary>()->address.state() == sheaf::RefState::gone);
}

sheaf::testing::MatchOptions saving_options() {
    return {.modules = {carts_module()}, .save_store = sheaf::make_memory_save_store()};
}

sheaf::testing::MatchOptions travelling_options() {
    sheaf::testing::MatchOptions options = saving_options();
    options.levels = {{.name = "yard", .package = "carts", .actors = {{"cart", "Cart"}}},
                      {.name = "shed", .package = "carts"}};
    return options;
}

TEST_CASE("A survivor's saved reference is assigned as soon as its target's world returns") {
    sheaf::testing::Match match(travelling_options());
    auto& drover = match.world().spawn<Drover>();
    drover.charge = sheaf::Ref<sheaf::Actor>(match.world().find_actor<Cart>());
    REQUIRE(match.game().travel("yard"));
    match.step(2);
    CHECK(drover.charge.get().get() == match.world().find_actor<Cart>());
}

TEST_CASE("A reference that no save has seen yet is assigned as soon as its target returns") {
    sheaf::testing::Match match(travelling_options());
    auto& drover = match.world().spawn<Drover>();
    sheaf::testing::MatchClient& ada = match.join("ada");
    auto& mule = match.world().spawn<Mule>([&](Mule& own) { own.set_owning_connection(&ada.connection()); });
    const sheaf::Ref<sheaf::Actor> old_mule(&mule);
    REQUIRE(match.game().travel("shed"));
    match.settle();
    drover.charge = old_mule;
    auto& next = match.world().spawn<Mule>([&](Mule& own) { own.set_owning_connection(&ada.connection()); });
    CHECK(drover.charge.get().get() == &next);
}

TEST_CASE("A hidden object that has moved into a subsystem is still hidden after a restart") {
    const sheaf::testing::MatchOptions options = saving_options();
    {
        const sheaf::testing::Match match(options);
        auto& cart = match.world().spawn<Cart>();
        auto& letter = cart.create_subobject<Letter>();
        cart.set_subobject_visibility(letter, sheaf::Visibility::owner_only);
        letter.move_to(*match.world().subsystem<Post>());
        REQUIRE(match.server().save());
    }
    sheaf::testing::Match match(options);
    sheaf::testing::MatchClient& ada = match.join("ada");
    match.settle();
    CHECK(match.world().subsystem<Post>()->inners().size() == 1);
    CHECK(ada.world().subsystem<Post>()->inners().empty());
}

TEST_CASE("An actor that a player gets after its first tick takes their saved values, but for the initial-only") {
    const sheaf::testing::MatchOptions options = saving_options();
    {
        sheaf::testing::Match match(options);
        sheaf::Connection& ada = match.join("ada").connection();
        match.world().spawn<Mule>([&](Mule& mule) {
            mule.set_owning_connection(&ada);
            mule.brand = 1;
            mule.miles = 70;
        });
        REQUIRE(match.server().save());
    }
    sheaf::testing::Match match(options);
    auto& mule = match.world().spawn<Mule>([](Mule& stray) { stray.brand = 2; });
    mule.set_owning_connection(&match.join("ada").connection());
    match.settle();
    CHECK(mule.brand == 2);
    CHECK(mule.miles == 70);
}

TEST_CASE("A saved reference finds an actor that stayed behind at a logout") {
    const sheaf::testing::MatchOptions options = saving_options();
    std::string keeper = "ada";
    {
        sheaf::testing::Match match(options);
        Stable& stable = *match.game().subsystem<Stable>();
        sheaf::testing::MatchClient& ada = match.join("ada");
        auto& mule = match.world().spawn<Mule>([&](Mule& each) { each.set_owning_connection(&ada.connection()); });
        const auto leave = [&] {
            ada.leave();
            match.settle();
        };
        SECTION("and has moved since") {
            leave();
            mule.move_to(match.world().add_level("empty"));
            stable.best = sheaf::Ref(mule);
        }
        SECTION("and has passed to another player") {
            stable.best = sheaf::Ref(mule);
            leave();
            keeper = "bob";
            mule.set_owning_connection(&match.join(keeper).connection());
        }
        REQUIRE(match.server().save());
    }
    sheaf::testing::Match match(options);
    sheaf::Connection& player = match.join(keeper).connection();
    auto& mule = match.world().spawn<Mule>([&](Mule& each) { each.set_owning_connection(&player); });
    CHECK(match.game().subsystem<Stable>()->best.get().get() == &mule);
}

}  // namespace sim_tests::level_faults
