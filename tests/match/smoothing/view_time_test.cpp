#include "sky.hpp"

namespace sky::view_time {

/// A body flies at 30 m/s, and ada notes where she draws it at each of its events.
template <class T>
struct Flight : Sky {
    explicit Flight(sheaf::LinkSpec link = clean_link)
        : Sky({.levels = {{.name = "here"}, {.name = "there"}}, .tick_rate = 60, .link = link}) {
        body.set_repeating_timer(0s, [this] { body.location += Vec3(0.5, 0, 0); });
        play(1s);
        seen->listener = [this](const std::string& event) {
            events += event + " ";
            drawn_at[event] = seen->location.smoothed().x;
        };
    }
    Flight(const Flight&) = delete;
    Flight& operator=(const Flight&) = delete;
    ~Flight() {
        if (seen) seen->listener = nullptr;
    }

    /// Runs the action in the next tick, after the body has moved, and gives where that is.
    float at_next_tick(const std::function<void()>& action) {
        float place = 0;
        body.set_timer(Seconds(1.0 / 60), [&] {
            place = body.location->x;
            action();
        });
        while (place == 0) step();
        return place;
    }

    T& body = enter<T>();
    sheaf::Ref<T> seen = ada.find(body);
    std::string events;
    std::map<std::string, float> drawn_at;
};

TEST_CASE("a call that waits for the view time runs where the body is drawn, and others run early") {
    Flight<Flyer> flight;
    const float place = flight.at_next_tick([&] {
        flight.body.call<&Flyer::note>();
        flight.body.call<&Flyer::burst>();
    });
    flight.play(0.5s);
    CHECK(flight.drawn_at["note"] < place - 0.9F);
    CHECK_THAT(flight.drawn_at["burst"], WithinAbs(place + 0.25, 0.3));
}

TEST_CASE("later reliable calls and the end of play wait behind such a call") {
    Flight<SlowFlyer> flight({.loss = GENERATE(0.0, 0.3), .delay = 50ms});
    flight.body.call<&Flyer::burst>();
    flight.step();
    flight.body.call<&Flyer::note>();
    flight.step();
    const float place = flight.at_next_tick([&] { flight.body.destroy(); });
    flight.settle();
    CHECK(flight.events == "burst note end ");
    CHECK_THAT(flight.drawn_at["end"], WithinAbs(place, 0.55));
    CHECK_FALSE(flight.seen);
}

TEST_CASE("an actor that ends at the view time is drawn to its last place, and any other vanishes short of it") {
    const auto shortfall = []<class T>(Flight<T>&& flight) {
        const float place = flight.at_next_tick([&] { flight.body.destroy(); });
        flight.play(0.5s);
        return place - flight.drawn_at.at("end");
    };
    CHECK(shortfall(Flight<Spark>()) < 0.01F);
    CHECK(shortfall(Flight<Flyer>()) > 0.9F);
}

TEST_CASE("a waiting call runs before a travel, a loss of relevance, a pause or a goodbye") {
    Flight<SlowFlyer> flight;
    flight.body.call<&Flyer::burst>();
    flight.step(6);
    REQUIRE(flight.events.empty());
    switch (GENERATE(0, 1, 2, 3)) {
        case 0: REQUIRE(flight.server().execute("travel there").ok); break;
        case 1: flight.body.set_relevance(sheaf::Relevance::owner_only()); break;
        case 2: flight.ada.client().set_paused(true); break;
        default: flight.ada.leave();
    }
    flight.step(8);
    CHECK(flight.events.starts_with("burst "));
}

TEST_CASE("a reference to an actor that ends at the view time is notified then, though no packet follows") {
    Flight<Missile> flight;
    flight.enter<Missile>().target = &flight.body;
    flight.play(0.5s);
    flight.body.destroy();
    flight.step(8);
    REQUIRE(flight.seen);
    flight.ada.to_client().hold();
    flight.ada.client().set_paused(GENERATE(false, true));
    flight.step(40);
    CHECK_FALSE(flight.seen);
    CHECK(flight.ada.has_logged("target lost"));
}

TEST_CASE("an actor that waits for its end is still told of its references") {
    Flight<Missile> flight;
    auto& target = flight.enter<Flyer>();
    flight.body.target = &target;
    flight.play(0.5s);
    flight.body.destroy();
    flight.step(2);
    target.destroy();
    flight.step(6);
    REQUIRE(flight.seen);
    CHECK(flight.ada.has_logged("target lost"));
}

TEST_CASE("a call waits behind its actor's earlier one, also if its object has moved on") {
    Flight<Missile> flight;
    auto& other = flight.enter<Flyer>();
    auto& fuse = flight.body.add_component<Fuse>();
    flight.play(0.5s);
    flight.body.call<&Flyer::burst>();
    fuse.call<&Fuse::hiss>();
    fuse.move_to(other);
    REQUIRE(flight.step_until([&] { return flight.ada.has_logged("hiss"); }, 60));
    CHECK(flight.events == "burst ");
}

TEST_CASE("a default subobject is hidden at once while a call on its actor waits") {
    Flight<Missile> flight;
    Fuse& fuse = *flight.body.component<Fuse>();
    fuse.length = 3;
    flight.play(0.5s);
    flight.body.call<&Flyer::burst>();
    flight.step();
    flight.body.set_subobject_visibility(fuse, sheaf::Visibility::owner_only);
    flight.body.call<&Flyer::note>();
    REQUIRE(flight.step_until([&] { return flight.seen->component<Fuse>()->length == 0; }, 60));
    CHECK(flight.events.empty());
}

}  // namespace sky::view_time
