#pragma once

#include "match/match_manager.hpp"

namespace arena {

/// Which round it is, and how long that still lasts. Round 0 is a warm-up.
class RoundSubsystem : public MatchSubsystem {
    SHEAF_CLASS(RoundSubsystem, MatchSubsystem);

public:
    static constexpr int round_seconds = 10;

    sheaf::Replicated<int> number = 0;
    sheaf::Replicated<int> seconds_left = 1;

    void start_next() {
        ++number;
        seconds_left = round_seconds;
        call<&Self::announce>(number);
    }

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::number>("number");
        type.property<&Self::seconds_left>("seconds_left").range(0, round_seconds);
        type.multicast_rpc<&Self::announce>("announce").reliable();
    }

    /// An event, for those who are there. A late joiner reads `number`.
    void announce(int round) { log().info("round " + std::to_string(round) + " begins"); }
};

}  // namespace arena
