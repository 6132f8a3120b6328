#include "stage.hpp"

namespace requests {

using namespace sample;
using sheaf::Error;
using sheaf::Relevance;
using sheaf::Result;

class Shop : public sheaf::Actor {
    SHEAF_CLASS(Shop, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::stock>("stock");
        type.server_request<&Self::buy>("buy").open_to_all().validate<&Self::is_sane>();
        type.server_request<&Self::craft>("craft").open_to_all();
        type.server_request<&Self::close>("close");
    }
    bool is_sane(const Ref<Pebble>& /*purse*/, int count) const { return count >= 0; }

public:
    /// Gives what is left. The purse is another actor, whose weight counts the purchases.
    Result<int> buy(const Ref<Pebble>& purse, int count) {
        if (count == 0) throw std::runtime_error("a secret");
        if (count > stock) return Error{"sold out"};
        stock -= count;
        purse->weight += count;
        return *stock;
    }
    Result<Ref<Pebble>> craft(std::uint16_t bytes) {
        return Ref(world()->spawn<Pebble>([&](Pebble& made) { made.cargo = std::string(bytes, 'c'); }));
    }
    Result<void> close() {
        destroy();
        return {};
    }

    Replicated<int> stock = 1000;
};

SHEAF_MODULE(shops, module) {
    module.add<Shop>();
}

struct Market : Stage {
    Market() : Stage({.modules = {game_module(), shops_module()}, .levels = {yard()}, .trace = false}) { calm(); }

    void buy(int count) {
        copy_of(ada, shop).request<&Shop::buy>(Ref(ada.find(purse)), count).then(ada.engine(), [this](const auto& got) {
            answers.push_back(got ? std::to_string(*got) : got.error());
        });
    }
    /// The one answer that is due, and no other after it.
    std::string answer() {
        REQUIRE(match.step_until([&] { return !answers.empty(); }));
        match.step(10);
        REQUIRE(answers.size() == 1);
        return std::exchange(answers, {}).front();
    }

    Shop& shop = match.world().spawn<Shop>();
    Pebble& purse = match.world().spawn<Pebble>();
    Lines answers;
};

TEST_CASE_METHOD(Market, "A request is answered with its result, its error, or its validator's refusal") {
    buy(1);
    CHECK(answer() == "999");
    buy(5000);
    CHECK(answer() == "sold out");
    buy(-1);
    CHECK(answer() == "the request was refused: its validator refused the arguments");
    converge(match);
}

TEST_CASE_METHOD(Market, "A request whose handler throws is answered without the exception's text") {
    buy(0);
    CHECK_THROWS_WITH(match.step(5), ContainsSubstring("a secret"));
    CHECK(answer() == "the request failed: its handler threw an exception");
}

TEST_CASE_METHOD(Market, "A request is answered if its target has gone or is out of view when it arrives") {
    buy(1);
    SECTION("gone") {
        shop.destroy();
        CHECK(answer() == "the request was refused: its object does not exist");
    }
    SECTION("out of view") {
        shop.set_relevance(Relevance::owner_only());
        CHECK(answer() == "the request was refused: the caller does not see the object");
    }
    CHECK(purse.weight == 0);
    converge(match);
}

TEST_CASE_METHOD(Market, "A request is answered if its match goes away") {
    ada.to_server().hold();
    buy(1);
    match.step();
    SECTION("by travel") {
        match.game().travel(yard());
        match.step(3);
        ada.to_server().release_all();
        CHECK(answer() == "the request was refused: its object does not exist");
        CHECK(ada.is_connected());
    }
    SECTION("by a kick") {
        ada.connection().kick("go away");
        CHECK_THAT(answer(), ContainsSubstring("the connection ended") && ContainsSubstring("go away"));
    }
    SECTION("by a lost link") {
        ada.cut();
        CHECK_THAT(answer(), ContainsSubstring("the connection ended before the answer came"));
    }
}

TEST_CASE_METHOD(Market, "A request made during a cut runs once, and is answered after the return") {
    ada.cut();
    buy(1);
    REQUIRE(match.step_until([&] { return ada.connection().is_away(); }));
    ada.restore();
    CHECK(answer() == "999");
    CHECK(shop.stock == 999);
}

TEST_CASE_METHOD(Market, "Only the owner may make a request, and its handler may destroy its target") {
    const sheaf::PendingAnswer<void> refused = copy_of(ada, shop).request<&Shop::close>();
    match.step();
    REQUIRE(refused.result() != nullptr);
    CHECK_THAT(refused.result()->error(), ContainsSubstring("does not own the actor"));

    shop.set_owning_connection(&ada.connection());
    calm();
    const sheaf::PendingAnswer<void> accepted = copy_of(ada, shop).request<&Shop::close>();
    converge(match);
    REQUIRE(accepted.result() != nullptr);
    CHECK(accepted.result()->error().empty());
    CHECK(ada.world().find_actor<Shop>() == nullptr);
}

TEST_CASE_METHOD(Market, "On a bad link each request has one answer, after all that it changed has been notified") {
    ada.set_link(bad_link());
    const Pebble& own_purse = copy_of(ada, purse);
    Shop& own_shop = copy_of(ada, shop);
    int notified = 0;
    own_purse.weight.subscribe(own_purse, [&](int /*previous*/) { notified = own_purse.weight; });
    int answered = 0;
    for (int count = 1; count <= 100; ++count) {
        own_shop.request<&Shop::buy>(Ref(ada.find(purse)), 1).then(own_shop, [&, count](const Result<int>& left) {
            CHECK(++answered == count);
            CHECK(*left == 1000 - count);
            CHECK(own_shop.stock <= *left);
            CHECK(notified >= count);
        });
        purse.cargo = std::string(static_cast<std::size_t>(count * 37 % 900), 'p');
        match.step(static_cast<std::size_t>(count % 4));
    }
    converge(match);
    CHECK(answered == 100);
}

TEST_CASE_METHOD(Market, "An actor that a request spawned is there when the answer names it") {
    ada.set_link(bad_link());
    int arrived = 0;
    for (const int bytes : {0, 5000, 10, 10, 3000, 0}) {
        const auto on_answer = [&, bytes](const Result<Ref<Pebble>>& made) {
            if (*made && (*made)->is_playing() && std::ssize(*(*made)->cargo) == bytes) ++arrived;
        };
        copy_of(ada, shop).request<&Shop::craft>(static_cast<std::uint16_t>(bytes)).then(ada.engine(), on_answer);
        match.step(3);
    }
    converge(match);
    CHECK(arrived == 6);
}

TEST_CASE("A listen server's own player is answered after its notifications") {
    Match match({.modules = {game_module(), shops_module()}, .net_mode = sheaf::NetMode::listen_server});
    auto& shop = match.world().spawn<Shop>();
    auto& purse = match.world().spawn<Pebble>();
    match.step();
    Lines events;
    shop.stock.subscribe(shop, [&](int /*previous*/) { events.emplace_back("stock"); });
    shop.request<&Shop::buy>(Ref(purse), 1).then(shop, [&](const Result<int>&) { events.emplace_back("answer"); });
    match.step(3);
    CHECK(events == Lines{"stock", "answer"});
}

}  // namespace requests
