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
struct Weather {
    int loss = 0;
    int burst = 0;     ///< For each packet, that it and up to a dozen after it are lost.
    int blackout = 0;  ///< For each tick, that nothing passes for up to three seconds.
    int duplicate = 0;
    int straggle = 0;  ///< For each packet, that it is held while later ones pass.
    int longest_hold = 1;

    static Weather draw(Dice& dice);
    bool is_fair() const { return loss + burst + blackout + straggle == 0; }
};

enum class Sky : std::uint8_t {
    as_drawn,
    calm,   ///< Loss is at most a tenth, and there are no bursts or black-outs.
    clear,  ///< Nothing is lost or held.
};

/// Puts a lane under some weather.
class StormyLane {
public:
    /// Is shown each packet, and whether it arrives at once.
    using Observer = std::function<void(std::span<const std::uint8_t>, bool arrives)>;

    StormyLane(sheaf::testing::PacketLane& lane, const Weather& weather, std::uint64_t seed, Tally& tally,
               Observer observer);
    StormyLane(const StormyLane&) = delete;
    StormyLane& operator=(const StormyLane&) = delete;
    ~StormyLane() = default;

    /// Once a tick, before the receiver's: delivers the held packets that are due.
    void step();
    void set_sky(Sky sky) { sky_ = sky; }

private:
    struct Held {
        Tick due = 0;
        Tick copy_due = 0;  ///< 0 if it has no duplicate.
    };

    bool decide_fate();

    sheaf::testing::PacketLane& lane_;
    Weather weather_;
    Dice dice_;
    Tally& tally_;
    Observer observer_;
    std::vector<Held> held_;
    Tick tick_ = 1;
    Tick dark_until_ = 0;
    int burst_left_ = 0;
    Sky sky_ = Sky::as_drawn;
};

}  // namespace sim
