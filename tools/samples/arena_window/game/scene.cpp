#include "game/scene.hpp"

#include "ground.hpp"
#include "props/pickup.hpp"
#include "props/projectile.hpp"
#include "shields/shield.hpp"

namespace arena::play {
namespace {

constexpr float metre = Camera::pixels_per_metre;
constexpr float pawn_radius = 0.8F * metre;

Vec2 pixel_of(const Camera& camera, sheaf::Vec3 spot) {
    return camera.to_pixels(Vec2(spot));
}

void draw_ground(Picture& picture, const Camera& camera) {
    constexpr int cells = 20;
    const Vec2 corner = camera.to_pixels({-ground_reach, ground_reach});
    constexpr float side = 2 * ground_reach * metre;
    picture.emplace_back(Box{Vec2(0), picture_size, colours::night});
    picture.emplace_back(Box{corner, Vec2(side), colours::ground});
    for (int line = 0; line <= cells; ++line) {
        const float offset = side * static_cast<float>(line) / cells;
        const float width = line % (cells / 2) == 0 ? 3 : 1;
        picture.emplace_back(Box{corner + Vec2(offset - width / 2, 0), {width, side}, colours::grid});
        picture.emplace_back(Box{corner + Vec2(0, offset - width / 2), {side, width}, colours::grid});
    }
    picture.emplace_back(Disc{camera.to_pixels(Vec2(0)), 5 * metre, colours::grid, 5 * metre - 3});
}

void draw_door(Picture& picture, const Camera& camera, const Door& door) {
    const Vec2 centre = pixel_of(camera, door.location);
    const Colour colour = door.is_open ? colours::green : colours::gold;
    const float leaf = (door.is_open ? 0.5F : 2) * metre;
    picture.emplace_back(Disc{centre, Door::reach * metre, colour.faded(0.06F)});
    picture.emplace_back(Box{centre + Vec2(-3, -2 * metre), {6, leaf}, colour});
    picture.emplace_back(Box{centre + Vec2(-3, 2 * metre - leaf), {6, leaf}, colour});
}

void draw_pickup(Picture& picture, const Camera& camera, const Pickup& pickup) {
    const Vec2 centre = pixel_of(camera, pickup.location);
    const bool is_medkit = pickup.item == "medkit";
    const Colour colour = (is_medkit ? colours::green : colours::violet).faded(pickup.available ? 1 : 0.2F);
    picture.emplace_back(Disc{centre, metre, colour.faded(0.15F)});
    if (pickup.is_locked()) picture.emplace_back(Disc{centre, metre, colours::gold, metre - 2});
    if (is_medkit) {
        picture.emplace_back(Box{centre - Vec2(9, 3), {18, 6}, colour});
        picture.emplace_back(Box{centre - Vec2(3, 9), {6, 18}, colour});
    } else {
        picture.emplace_back(Line{centre - Vec2(5), centre + Vec2(5), 14, colour});
    }
}

void draw_pawn(Picture& picture, const Camera& camera, const ArenaPawn& pawn) {
    const auto* player = pawn.player_state<ArenaPlayerState>();
    const Colour colour = colour_of_team(player != nullptr ? *player->team : "");
    const Vec2 centre = pixel_of(camera, pawn.location.smoothed());
    const Vec2 facing = direction_of(pawn.rotation.smoothed().yaw) * Vec2(1, -1);

    picture.emplace_back(Disc{centre, pawn_radius + 7, colour.faded(0.13F)});
    if (const auto* glow = pawn.component<ShieldGlow>())
        picture.emplace_back(Disc{centre, pawn_radius + 7, colours::text.faded(glow->brightness()), pawn_radius + 5});
    for (int along = 0; along <= 9; ++along)
        picture.emplace_back(Disc{centre + facing * (pawn_radius + static_cast<float>(along)), 3.5F, colours::text});
    if (pawn.is_locally_owned()) picture.emplace_back(Disc{centre, pawn_radius + 2, colours::text});
    picture.emplace_back(Disc{centre, pawn_radius, colour});

    const Vec2 bar = centre + Vec2(-20, -pawn_radius - 16);
    const float health = static_cast<float>(pawn.health) / ArenaPawn::full_health;
    picture.emplace_back(Box{bar, {40, 4}, colours::night});
    picture.emplace_back(Box{bar, {40 * health, 4}, health > 0.3F ? colours::green : colours::gold});
    if (player != nullptr)
        picture.emplace_back(Text{{centre.x, bar.y - line_height}, player->player_name, colour, Text::Anchor::centre});
}

}  // namespace

Colour colour_of_team(std::string_view team) {
    if (team == "red") return colours::red;
    return team == "blue" ? colours::blue : colours::faint;
}

void draw_scene(Picture& picture, const Camera& camera, const sheaf::World& world, const ArenaPawn* hidden_shooter) {
    draw_ground(picture, camera);
    for (const Door* door : world.actors<Door>()) draw_door(picture, camera, *door);
    for (const Pickup* pickup : world.actors<Pickup>()) draw_pickup(picture, camera, *pickup);
    for (const Projectile* projectile : world.actors<Projectile>()) {
        if (hidden_shooter == nullptr || projectile->owner() != hidden_shooter)
            draw_shot(picture, camera, Vec2(projectile->position()), Vec2(*projectile->velocity));
    }
    for (const ArenaPawn* pawn : world.actors<ArenaPawn>()) draw_pawn(picture, camera, *pawn);
}

void draw_shot(Picture& picture, const Camera& camera, Vec2 position, Vec2 velocity) {
    const Vec2 head = camera.to_pixels(position);
    constexpr int trail_dots = 16;
    for (int dot = 1; dot < trail_dots; ++dot) {
        const float behind = static_cast<float>(dot) / trail_dots;
        const Vec2 spot = camera.to_pixels(position - velocity * (0.06F * behind));
        picture.emplace_back(Disc{spot, 2.5F, colours::gold.faded(0.45F * (1 - behind))});
    }
    picture.emplace_back(Disc{head, 9, colours::gold.faded(0.2F)});
    picture.emplace_back(Disc{head, 4, colours::gold});
}

void draw_exact_locations(Picture& picture, const Camera& camera, const sheaf::World& world) {
    for (const ArenaPawn* pawn : world.actors<ArenaPawn>())
        picture.emplace_back(Disc{pixel_of(camera, pawn->location), pawn_radius, colours::faint, pawn_radius - 1});
}

}  // namespace arena::play
