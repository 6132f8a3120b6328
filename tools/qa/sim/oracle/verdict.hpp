#pragma once

#include "oracle/facts.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace sim {

/// How often each check was exercised, to show that a pass is not vacuous.
struct Evidence {
    std::uint64_t states = 0;
    std::uint64_t unlisted_callbacks = 0;
    std::uint64_t ordered_steps = 0;
    std::uint64_t markers_found = 0;
    std::uint64_t calls_owed = 0;
    std::uint64_t calls_out_of_sight = 0;
    std::uint64_t references_resolved = 0;
    std::uint64_t host_notifications = 0;
    std::uint64_t crowded_ticks = 0;
    std::uint64_t ties = 0;
    std::uint64_t results = 0;
    std::uint64_t requests_refused = 0;
    std::uint64_t requests_cut_off = 0;
    std::uint64_t levels_held = 0;
    std::uint64_t survivals = 0;
    std::uint64_t restored_objects = 0;
    std::uint64_t restored_player_actors = 0;
};

/// What the checks share: the tick, and what they have found.
class Verdict {
public:
    /// Only the first violation of each promise is kept, since the rest mostly follow from it.
    void report(int promise, std::string message) {
        if (!is_broken(promise)) violations_.push_back({promise, tick, std::move(message)});
    }
    void blame(int promise, std::size_t client, const std::string& message) {
        report(promise, (client == host ? "the host" : "client" + std::to_string(client)) + " " + message);
    }
    bool is_broken(int promise) const {
        return std::ranges::find(violations_, promise, &Violation::promise) != violations_.end();
    }
    const std::vector<Violation>& violations() const { return violations_; }

    Tick tick = 0;
    Evidence evidence;

private:
    std::vector<Violation> violations_;
};

}  // namespace sim
