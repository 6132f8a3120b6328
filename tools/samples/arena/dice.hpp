#pragma once

#include <sheaf/sheaf.hpp>

#include <cstdint>
#include <random>

namespace arena {

/// Random numbers that follow the engine's seed, and are the same with every standard library.
class Dice {
public:
    /// Dice with another `stream` roll other numbers.
    Dice(const sheaf::Engine& engine, std::uint64_t stream) : generator_(engine.options().seed + (stream << 32U)) {}

    /// A number from `-reach` to `reach`.
    float within(float reach) {
        constexpr std::uint64_t steps = 1000;
        return reach * (static_cast<float>(generator_() % (2 * steps + 1)) / steps - 1);
    }

private:
    std::mt19937_64 generator_;
};

}  // namespace arena
