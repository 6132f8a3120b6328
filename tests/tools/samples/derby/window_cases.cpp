// This needs SDL, so its file is not named like those that are always built.

#include "derby_window/scene.hpp"
#include "derby_window/window.hpp"
#include "headless.hpp"
#include "stadium.hpp"

namespace derby::tests::window {

using headless::send_key;

TEST_CASE("the derby's window takes keys, and paints the match") {
    headless::use_dummy_display();
    Stadium stadium;
    const MatchClient& you = stadium.join("you");
    const Car& car = stadium.car_of(you);
    Window window;
    const auto show_until = [&](const std::function<bool()>& condition) {
        for (int left = 100; left > 0 && !condition(); --left) {
            stadium.step_server(2);
            REQUIRE(window.show_frame(you.client(), 2 * stadium.frame_time));
        }
        return condition();
    };
    CHECK(show_until([&] { return window.colour_at(pixel_of(car.location)) == screen::colours::red; }));

    send_key(SDL_SCANCODE_SPACE);
    CHECK(show_until([&] { return stadium.ball().velocity->x > 0; }));
    send_key(SDL_SCANCODE_W);
    send_key(SDL_SCANCODE_A);
    CHECK(show_until([&] { return car.velocity->x > 2 && car.spin > 0; }));
    send_key(SDL_SCANCODE_P);
    CHECK(show_until([&] { return !you.engine().smoothing().is_predicting(); }));
    send_key(SDL_SCANCODE_ESCAPE);
    CHECK_FALSE(window.show_frame(you.client(), stadium.frame_time));
}

}  // namespace derby::tests::window
