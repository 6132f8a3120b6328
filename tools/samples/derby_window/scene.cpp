#include "derby_window/scene.hpp"

#include "rocket.hpp"

namespace derby {
namespace {

using namespace screen;
using Anchor = Text::Anchor;

constexpr float metre = 21;

Colour colour_of(const Goal* goal) {
    if (goal == nullptr) return colours::faint;
    return goal->attackers == "red" ? colours::red : colours::blue;
}

void draw(Picture& picture, const Pitch& pitch) {
    picture.emplace_back(Disc{pixel_of(Vec3(0)), 5 * metre, colours::grid, 5 * metre - 3});
    for (std::size_t i = 0; i < pitch.outline.size(); ++i) {
        const Vec2 from = pixel_of({pitch.outline[i], 0});
        const Vec2 to = pixel_of({pitch.outline[(i + 1) % pitch.outline.size()], 0});
        picture.emplace_back(Line{from, to, 3, colours::faint});
    }
}

/// In the colour of its attackers, whose score is on their own side.
void draw(Picture& picture, const Goal& goal) {
    const Vec2 size = Vec2(*goal.scale) * metre;
    picture.emplace_back(Box{pixel_of(goal.location) - size / 2.0F, size, colour_of(&goal).faded(0.15F)});
    picture.emplace_back(Text{{picture_size.x / 2 - goal.location->x * 1.5F, 18},
                              std::to_string(goal.score),
                              colour_of(&goal),
                              Anchor::centre,
                              true});
}

void draw(Picture& picture, const Ball& ball) {
    const Vec3 centre = ball.location.smoothed();
    const sheaf::Quat orientation = ball.orientation.smoothed();
    picture.emplace_back(Disc{pixel_of(centre), Ball::radius * metre, colours::text});
    // It has a spot at each end of its three axes, and those on top are seen.
    for (const Vec3 axis : {Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)}) {
        const Vec3 end = orientation * axis;
        const Vec3 spot = centre + end * std::copysign(0.75F * Ball::radius, end.z);
        picture.emplace_back(Disc{pixel_of(spot), 5, colours::night.faded(std::min(1.0F, 3 * std::abs(end.z)))});
    }
}

void draw(Picture& picture, const Car& car) {
    const Vec3 centre = car.location.smoothed();
    const Vec3 nose = direction_of(car.rotation.smoothed().yaw) * (Car::length / 2);
    const auto draw_part = [&](float from, float to, float width, Colour colour) {
        picture.emplace_back(Line{pixel_of(centre + nose * from), pixel_of(centre + nose * to), width * metre, colour});
    };
    const Colour colour = colour_of(car.goal.get().get());
    if (car.is_simulated())
        draw_part(-1.08F, 1.08F, Car::width + 0.2F, car.is_locally_owned() ? colours::text : colours::green);
    draw_part(-1, 1, Car::width, colour);
    draw_part(0.2F, 0.55F, 0.8F * Car::width, colours::night);
    if (const auto* launcher = car.component<Launcher>(); launcher != nullptr && car.is_locally_owned())
        draw_part(-0.9F, -0.9F * launcher->reloading.predicted() / Launcher::reload_seconds, 0.4F, colours::gold);
    if (const sheaf::PlayerState* player = car.player_state())
        picture.emplace_back(Text{pixel_of(centre) - Vec2(0, 50), player->player_name, colour, Anchor::centre});
}

void draw(Picture& picture, const Rocket& rocket) {
    if (rocket.has_exploded()) return;
    const Vec3 head = rocket.location.smoothed();
    const Vec3 tail = head - rocket.velocity.predicted() * 0.05F;
    picture.emplace_back(Line{pixel_of(tail), pixel_of(head), 4, colours::gold.faded(0.4F)});
    picture.emplace_back(Disc{pixel_of(head), 5, colours::gold});
}

void draw(Picture& picture, const Flash& flash) {
    // The painter keeps a texture for each radius.
    const float radius = std::ceil(std::sqrt(flash.progress()) * Rocket::blast_radius * metre / 4) * 4;
    picture.emplace_back(Disc{pixel_of(flash.location), radius, colours::gold.faded(0.7F * (1 - flash.progress()))});
}

template <class T>
void draw_all(Picture& picture, const sheaf::World& world) {
    for (const T* each : world.actors<T>()) draw(picture, *each);
}

}  // namespace

Vec2 pixel_of(Vec3 spot) {
    return screen::picture_size / 2.0F + Vec2(spot.x, -spot.y) * metre + Vec2(0, 10);
}

screen::Picture draw_scene(const sheaf::World* world, const std::string& status) {
    Picture picture{Box{Vec2(0), picture_size, colours::ground}};
    if (world != nullptr) {
        draw_all<Goal>(picture, *world);
        draw_all<Pitch>(picture, *world);
        draw_all<Flash>(picture, *world);
        draw_all<Ball>(picture, *world);
        draw_all<Car>(picture, *world);
        draw_all<Rocket>(picture, *world);
    }
    picture.emplace_back(Text{{picture_size.x / 2, picture_size.y - 30}, status, colours::faint, Anchor::centre});
    return picture;
}

}  // namespace derby
