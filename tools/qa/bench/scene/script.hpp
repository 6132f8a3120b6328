#pragma once

#include "scene/scene.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sheaf::bench {

/// In centimetres, along x and along y.
inline constexpr int longest_step = 20;
inline constexpr std::size_t name_length = 12;

/// In centimetres.
using Position = std::array<std::int32_t, 3>;

/// All that replicates of an actor.
struct ActorState {
    Position position{};
    std::uint8_t yaw = 0;
    std::uint8_t health = 0;
    std::uint8_t team = 0;
    std::string name;

    bool operator==(const ActorState&) const = default;
};

struct Move {
    std::uint32_t actor = 0;
    std::int8_t step_x = 0;
    std::int8_t step_y = 0;
    std::uint8_t yaw = 0;
    std::optional<std::uint8_t> health;
};

/// What happens in a scene. It is the same in every process and on every platform, and it keeps no actor's state.
class Script {
public:
    explicit Script(const Scene& scene);

    ActorState initial_state(std::uint32_t actor) const;
    /// The moves of the next tick, valid until the next call.
    std::span<const Move> next_moves();
    /// Where a step from `coordinate` ends. The field's edge stops it.
    std::int32_t after_step(std::int32_t coordinate, std::int32_t step) const;

private:
    std::uint32_t pick_mover(std::uint32_t rank);

    Scene scene_;
    std::uint64_t random_state_ = 0;
    std::vector<Move> moves_;
    std::vector<bool> is_picked_;
};

}  // namespace sheaf::bench
