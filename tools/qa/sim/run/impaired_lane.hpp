#pragma once

#include "game/dice.hpp"
#include "game/tally.hpp"
#include "oracle/facts.hpp"

#include <sheaf/testing/match_client.hpp>

#include <functional>
#include <span>
#include <vector>

namespace sim {

/// What one direction of a link does to game packets. Chances are in percent.
struct LinkConditions {
    int loss = 0;
    int burst = 0;     ///< Per packet: it and up to a dozen after it are lost.
    int blackout = 0;  ///< Per tick: nothing passes for up to three seconds.
    int duplicate = 0;
    int straggle = 0;  ///< Per packet: it is held while later ones pass.
    int longest_hold = 1;

    static LinkConditions draw(Dice& dice);
    bool is_clean() const { return loss + burst + blackout + straggle == 0; }
};

enum class Severity : std::uint8_t {
    as_drawn,
    calm,   ///< Loss is at most a tenth, and there are no bursts or black-outs.
    clear,  ///< Nothing is lost or held.
};

/// Applies `LinkConditions` to one direction of a link.
class ImpairedLane {
public:
    /// Called with each packet, and whether it is delivered at once.
    using Observer = std::function<void(std::span<const std::uint8_t>, bool arrives)>;

    ImpairedLane(sheaf::testing::PacketLane& lane, const LinkConditions& conditions, std::uint64_t seed, Tally& tally,
                 Observer observer);
    ImpairedLane(const ImpairedLane&) = delete;
    ImpairedLane& operator=(const ImpairedLane&) = delete;
    ~ImpairedLane() = default;

    /// Delivers the held packets that are due. Call it once a tick, before the receiver ticks.
    void step();
    void set_severity(Severity severity) { severity_ = severity; }

private:
    struct Held {
        Tick due = 0;
        Tick copy_due = 0;  ///< 0 if it has no duplicate.
    };

    bool decide_delivery();

    sheaf::testing::PacketLane& lane_;
    LinkConditions conditions_;
    Dice dice_;
    Tally& tally_;
    Observer observer_;
    std::vector<Held> held_;
    Tick tick_ = 1;
    Tick blackout_until_ = 0;
    int burst_left_ = 0;
    Severity severity_ = Severity::as_drawn;
};

}  // namespace sim
