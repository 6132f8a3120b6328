#include "rig.hpp"

namespace core_tests::local_requests {
using namespace sheaf;

class Shop : public Actor {
    SHEAF_CLASS(Shop, Actor);
    static void describe(ClassBuilder<Self>& type) {
        type.server_request<&Self::buy>("buy").validate<&Self::is_sane>();
        type.server_request<&Self::close>("close");
    }
    bool is_sane(int count) const { return count >= 0; }

public:
    Result<int> buy(int count) {
        if (count == 0) throw std::runtime_error("a secret");
        if (count > stock) return Error{"sold out"};
        return stock -= count;
    }
    Result<void> close() {
        destroy();
        return {};
    }
    Result<void> unlisted() { return {}; }

    int stock = 5;
};

struct Market : Rig {
    Market() : Rig(module_of<Shop>()) {}

    PendingAnswer<int> buy(int count) {
        const PendingAnswer<int> pending = shop.request<&Shop::buy>(count);
        pending.then(world(), [this](const Result<int>& answer) {
            answers.push_back(answer ? std::to_string(*answer) : answer.error());
        });
        return pending;
    }

    Shop& shop = spawn<Shop>();
    std::vector<std::string> answers;
};

TEST_CASE_METHOD(Market, "a request on the authority runs at once, and is answered once at the end of the tick") {
    const PendingAnswer<int> pending = buy(2);
    CHECK(shop.stock == 3);
    CHECK(pending.result() == nullptr);
    CHECK(answers.empty());
    tick(3);
    CHECK(answers == std::vector<std::string>{"3"});
    REQUIRE(pending.result() != nullptr);
    CHECK(**pending.result() == 3);

    int late = 0;
    pending.then(shop, [&](const Result<int>& answer) { late += *answer; });
    CHECK(late == 3);
    CHECK(answers.size() == 1);
}

TEST_CASE_METHOD(Market, "each way in which a request fails is an answer, in order") {
    for (const int count : {9, -1, 0}) buy(count);
    const PendingAnswer<void> closing = shop.request<&Shop::close>();
    buy(1);
    SHEAF_CHECK_THROWS_SAYING(shop.request<&Shop::unlisted>(), "does not list with server_request");
    tick();
    CHECK(answers == std::vector<std::string>{
                         "sold out",
                         "the request was refused: its validator refused the arguments",
                         "the request failed: its handler threw an exception",
                         "the request was refused: its object is gone",
                     });
    CHECK((closing.result() != nullptr && *closing.result()));
    CHECK(engine.exception_count() == 1);
}

TEST_CASE_METHOD(Market, "an answer skips listeners that have ended, and survives one that throws") {
    const PendingAnswer<int> pending = shop.request<&Shop::buy>(1);
    int calls = 0;
    const auto count = [&](const Result<int>& /*answer*/) { ++calls; };
    auto& listener = spawn().add_component<Component>();
    pending.then(listener, count);
    listener.actor().remove_component(listener);
    pending.then(count).cancel();
    pending.then(shop, [](const Result<int>& /*answer*/) { throw std::runtime_error("oops"); });
    const ScopedSubscription kept = pending.then(count);
    tick(2);
    CHECK(calls == 1);
    CHECK(engine.exception_count() == 1);
}

TEST_CASE("an answer that is due when the engine ends is still delivered") {
    int left = 0;
    ScopedSubscription subscription;
    {
        const Market market;
        subscription = market.shop.request<&Shop::buy>(1).then([&](const Result<int>& answer) { left = *answer; });
    }
    CHECK(left == 4);
}

}  // namespace core_tests::local_requests
