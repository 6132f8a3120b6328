#pragma once

#include "prediction/steps.hpp"

#include <sheaf/core/object/class.hpp>
#include <sheaf/core/world/actor.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Names each predicted spawn in the same way on both sides: by the number of the input, the actor that takes it, and
/// how many of its class that actor has spawned with it before. Each side may step a player's actors in another order.
class SpawnKeys {
public:
    void start_input(std::uint32_t number) {
        number_ = number;
        spawned_.clear();
    }
    [[nodiscard]] std::uint32_t number() const { return number_; }

    std::uint32_t next(const Class& type, const Actor& owner) {
        constexpr unsigned hash_bits = 14;
        const Actor* source = &owner;
        // A client's actors may be from different ticks, and their owners may then form a cycle.
        constexpr int most_owners = 32;
        for (int left = most_owners; left > 0 && input_around(*source) == nullptr && source->owner() != nullptr; --left)
            source = source->owner();
        const std::pair spawn(&type, source);
        const auto earlier = static_cast<std::uint64_t>(std::ranges::count(spawned_, spawn));
        spawned_.push_back(spawn);
        // Fibonacci hashing puts nearby GUIDs far apart.
        const std::uint64_t hash = (source->net_guid().value * 0x9E3779B97F4A7C15U) >> (64 - hash_bits);
        return number_ << hash_bits | static_cast<std::uint32_t>((hash + earlier) % (1U << hash_bits));
    }

private:
    std::uint32_t number_ = 0;
    std::vector<std::pair<const Class*, const Actor*>> spawned_;
};

}  // namespace sheaf::detail
