#pragma once

#include "classes/class_rows.hpp"

#include <sheaf/testing.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::bench {

/// One row of the table of real classes, played on virtual time. The two sides tick apart, so that each can be timed.
class ClassMatch {
public:
    /// Spawns the actors, and lets all clients join.
    explicit ClassMatch(ClassRow row);

    /// Makes one tick's changes, and ticks the server. Call `tick_clients` after each.
    void tick_server();
    void tick_clients();
    /// Settles, and gives the first thing in which a client differs from the server: an actor, a value or a call.
    std::optional<std::string> find_fault();

    testing::Match& match() { return match_; }

private:
    Specimen* spawn_next();

    ClassRow row_;
    Script script_;
    testing::Match match_;
    std::vector<testing::MatchClient*> clients_;
    std::vector<Specimen*> specimens_;
    std::uint32_t spawned_ = 0;
};

}  // namespace sheaf::bench
