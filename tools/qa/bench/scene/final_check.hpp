#pragma once

#include "scene/script.hpp"

#include <sheaf/core/world/world.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace sheaf::bench {

/// Checks the clients' final state against the `Model`, independently of the server.
class FinalCheck {
public:
    FinalCheck(const Scene& scene, std::uint32_t ticks_moved);

    /// The first thing that is wrong in a client's world. It must hold each actor in sight once, none that is more
    /// than a tenth further away, and every value exactly.
    std::optional<std::string> find_fault(std::uint32_t client, const World& world) const;

private:
    std::optional<std::string> find_missing(std::uint32_t client, const std::vector<bool>& is_held) const;

    Scene scene_;
    Model model_;
    std::unordered_map<std::string_view, std::uint32_t> by_name_;
    /// Each actor's x and index, in order.
    std::vector<std::pair<std::int32_t, std::uint32_t>> by_x_;
};

}  // namespace sheaf::bench
