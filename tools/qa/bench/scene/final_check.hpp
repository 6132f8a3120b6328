#pragma once

#include "scene/model.hpp"

#include <sheaf/core/world/world.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace sheaf::bench {

/// Checks the clients' final state against the `Model`, independently of the server.
class FinalCheck {
public:
    using Fault = std::optional<std::string>;

    FinalCheck(const Scene& scene, std::uint32_t ticks_moved);

    /// The first thing that is wrong in a client's world. It must hold each actor in sight once, none that is more
    /// than a tenth further away, and every value exactly. The same distances decide which reliable multicasts it
    /// must have run, and which multicasts it may have. It may have missed only a few of the unreliable ones.
    Fault find_fault(std::uint32_t client, const World& world) const;
    const Model& model() const { return model_; }

private:
    /// How often one multicast was made within a client's sight, and within the margin around that.
    struct CallRange {
        std::uint32_t in_sight = 0;
        std::uint32_t in_margin = 0;
    };

    void expect(const Multicast& call);
    Fault check_walkers(std::uint32_t client, const World& world) const;
    Fault check_loadout(std::uint32_t client, std::uint32_t actor, const Loadout& held) const;
    Fault find_missing(std::uint32_t client, const std::vector<bool>& is_held) const;
    Fault check_projectiles(std::uint32_t client, const World& world) const;
    Fault check_calls(std::uint32_t client, const World& world) const;

    Scene scene_;
    Model model_;
    std::unordered_map<std::string_view, std::uint32_t> by_name_;
    /// Each actor's x and index, in order.
    std::vector<std::pair<std::int32_t, std::uint32_t>> by_x_;
    /// By client.
    std::vector<std::map<Multicast, CallRange>> expected_calls_;
};

}  // namespace sheaf::bench
