#include "scene/script.hpp"

#include "scene/random.hpp"

#include <algorithm>
#include <string_view>

namespace sheaf::bench {
namespace {

constexpr std::string_view name_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

std::int8_t draw_step(std::uint64_t& state) {
    return static_cast<std::int8_t>(draw<int>(state, 2 * longest_step + 1) - longest_step);
}

}  // namespace

Script::Script(const Scene& scene) : scene_(scene), moves_(scene.changes), is_picked_(scene.actors) {}

ActorState Script::initial_state(std::uint32_t actor) const {
    std::uint64_t state = (std::uint64_t{actor} + 1) << 32U;
    const auto coordinate = [&](int metres) { return draw<std::int32_t>(state, metres * centimetres_per_metre + 1); };
    ActorState result{
        .position = {coordinate(scene_.side_metres), coordinate(scene_.side_metres), coordinate(height_metres)},
        .yaw = draw<std::uint8_t>(state, 256),
        .health = draw<std::uint8_t>(state, 101),
        .team = draw<std::uint8_t>(state, 4),
        .name = std::string(name_length, ' ')};
    for (char& letter : result.name) letter = name_letters[draw<std::size_t>(state, name_letters.size())];
    return result;
}

std::span<const Move> Script::next_moves() {
    for (std::uint32_t rank = 0; rank < scene_.changes; ++rank) {
        Move& move = moves_[rank];
        move = {pick_mover(rank), draw_step(random_state_), draw_step(random_state_),
                draw<std::uint8_t>(random_state_, 256)};
        if (draw<int>(random_state_, 10) == 0) move.health = draw<std::uint8_t>(random_state_, 101);
    }
    if (!scene_.has_regular_movers()) {
        for (const Move& move : moves_) is_picked_[move.actor] = false;
    }
    return moves_;
}

std::uint32_t Script::pick_mover(std::uint32_t rank) {
    if (scene_.has_regular_movers()) return scene_.regular_mover(rank);
    // Floyd's sampling: one draw each, and no actor twice.
    const std::uint32_t last = scene_.actors - scene_.changes + rank;
    const auto drawn = draw<std::uint32_t>(random_state_, last + 1);
    const std::uint32_t actor = is_picked_[drawn] ? last : drawn;
    is_picked_[actor] = true;
    return actor;
}

std::int32_t Script::after_step(std::int32_t coordinate, std::int32_t step) const {
    return std::clamp(coordinate + step, 0, scene_.side_metres * centimetres_per_metre);
}

}  // namespace sheaf::bench
