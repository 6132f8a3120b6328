#include "derby_window/window.hpp"

#include "bot.hpp"
#include "derby_window/scene.hpp"

#include <fmt/format.h>

namespace derby {
namespace {

/// Null until the level is open.
const sheaf::World* world_of(const sheaf::Client& client) {
    return client.engine().game() != nullptr ? client.engine().game()->current_world() : nullptr;
}

void obey(const screen::Input& input, const sheaf::World& world, sheaf::Smoothing& smoothing) {
    const auto was_pressed = [&](SDL_Scancode key) { return std::ranges::count(input.pressed, key) > 0; };
    if (was_pressed(SDL_SCANCODE_P)) smoothing.set_predicting(!smoothing.is_predicting());

    const auto* driver = world.find_actor<Driver>();
    Car* car = driver != nullptr ? driver->pawn<Car>() : nullptr;
    if (car == nullptr || driver->is_bot()) return;
    car->set_input(Controls{.throttle = input.axis(SDL_SCANCODE_S, SDL_SCANCODE_W),
                            .steer = input.axis(SDL_SCANCODE_D, SDL_SCANCODE_A)});
    if (was_pressed(SDL_SCANCODE_SPACE)) car->press_input(&Controls::fire);
}

std::string status_of(const sheaf::Client& client) {
    const sheaf::Smoothing& smoothing = client.engine().smoothing();
    return fmt::format(
        "WASD drive · Space fire · P prediction {} · Esc quit     round trip {:.0f} ms · loss {:.1f}% · "
        "{} of {} steps corrected",
        smoothing.is_predicting() ? "on" : "OFF", client.stats().round_trip.count() * 1000, client.stats().loss * 100,
        smoothing.corrections(), smoothing.predicted_steps());
}

}  // namespace

bool Window::show_frame(sheaf::Client& client, sheaf::Seconds delta) {
    const screen::Input& input = read_input();
    if (const sheaf::World* world = world_of(client)) obey(input, *world, client.engine().smoothing());
    client.tick(delta);
    const sheaf::World* world = world_of(client);
    show(draw_scene(world, world != nullptr ? status_of(client) : "Connecting"));
    return !is_closed() && client.state() != sheaf::ClientState::disconnected;
}

}  // namespace derby
