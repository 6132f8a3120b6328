// These need SDL, so their file is not named like those that are always built.

#include "headless.hpp"
#include "seat.hpp"
#include "window/window.hpp"

namespace play_tests::window {

using headless::send_key;

void click(int x, int y) {
    for (SDL_Event event : {SDL_Event{.motion = {.type = SDL_MOUSEMOTION, .x = x, .y = y}},
                            SDL_Event{.button = {.type = SDL_MOUSEBUTTONDOWN, .button = SDL_BUTTON_LEFT}},
                            SDL_Event{.button = {.type = SDL_MOUSEBUTTONUP, .button = SDL_BUTTON_LEFT}}}) {
        REQUIRE(SDL_PushEvent(&event) == 1);
    }
}

TEST_CASE("the window takes keys and clicks, and paints the match") {
    headless::use_dummy_display();
    Seat seat;
    Window window;
    const auto show_until = [&](const std::function<bool()>& condition) {
        for (int left = 100; left > 0 && !condition(); --left) {
            seat.step_others();
            REQUIRE(window.show_frame(seat.session, frame_time));
        }
        return condition();
    };
    const Vec2 middle = picture_size / 2.0F;
    CHECK(show_until([&] { return window.colour_at(middle - Vec2(overlay_width / 2, 0)) == colours::red; }));
    CHECK(window.colour_at(middle) != colours::red);
    send_key(SDL_SCANCODE_TAB);
    CHECK(show_until([&] { return window.colour_at(middle) == colours::red; }));

    send_key(SDL_SCANCODE_D);
    CHECK(show_until([&] { return seat.own_pawn().location.predicted().x > 0; }));
    send_key(SDL_SCANCODE_D, SDL_KEYUP);
    const ArenaPawn& target = *seat.match.world().actors<ArenaPawn>().back();
    click(1200, static_cast<int>(middle.y));
    CHECK(show_until([&] { return target.health < ArenaPawn::full_health; }));
    CHECK(seat.server_pawn().location->x < 1);

    send_key(SDL_SCANCODE_P);
    send_key(SDL_SCANCODE_I);
    const sheaf::Smoothing& smoothing = seat.you.engine().smoothing();
    CHECK(show_until([&] { return !smoothing.is_predicting() && !smoothing.is_interpolating(); }));
    send_key(SDL_SCANCODE_ESCAPE);
    CHECK_FALSE(window.show_frame(seat.session, frame_time));
}

}  // namespace play_tests::window
