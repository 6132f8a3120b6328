#pragma once

#include "sample_game.hpp"

#include <algorithm>
#include <string>

namespace sample {

/// A match in which the client `ada` holds one Thing, with nothing in flight and empty journals.
struct Stage {
    explicit Stage(sheaf::testing::MatchOptions chosen = options())
        : match(std::move(chosen)), ada(match.join("ada")), thing(match.world().spawn<Thing>()) {
        calm();
    }

    void calm() {
        converge(match);
        take_journal(match.engine());
        for (const MatchClient* client : match.clients()) take_journal(*client);
    }
    /// Steps once, and loses what the server sends to `ada` in that step.
    void step_and_lose() {
        ada.to_client().hold();
        match.step();
        REQUIRE_FALSE(ada.to_client().held().empty());
        while (!ada.to_client().held().empty()) ada.to_client().drop(0);
        ada.to_client().hold(false);
    }

    Match match;
    MatchClient& ada;
    Thing& thing;
};

inline sheaf::testing::MatchOptions in_the_yard() {
    sheaf::testing::MatchOptions chosen = options();
    chosen.levels = {yard()};
    return chosen;
}

inline sheaf::LinkSpec bad_link() {
    return {.loss = 0.3, .duplicate = 0.1, .delay = 30ms, .jitter = 80ms};
}

/// Keeps every packet that a client is sent, to search them for text at any bit offset.
class Wiretap {
public:
    explicit Wiretap(const MatchClient& client) : lane_(client.to_client()) {
        lane_.tap(
            [this](std::span<const std::uint8_t> packet) { packets_.emplace_back(packet.begin(), packet.end()); });
    }
    Wiretap(const Wiretap&) = delete;
    Wiretap& operator=(const Wiretap&) = delete;
    ~Wiretap() { lane_.tap({}); }

    bool heard(const std::string& text) const {
        for (const std::vector<std::uint8_t>& packet : packets_) {
            for (unsigned shift = 0; shift < 8; ++shift) {
                std::string shifted;
                for (std::size_t i = 0; i < packet.size(); ++i) {
                    const unsigned next = i + 1 < packet.size() ? packet[i + 1] : 0U;
                    shifted += static_cast<char>((packet[i] | next << 8U) >> shift);
                }
                if (shifted.find(text) != std::string::npos) return true;
            }
        }
        return false;
    }
    std::size_t packets() const { return packets_.size(); }
    std::size_t bytes() const {
        std::size_t total = 0;
        for (const std::vector<std::uint8_t>& packet : packets_) total += packet.size();
        return total;
    }

private:
    sheaf::testing::PacketLane& lane_;
    std::vector<std::vector<std::uint8_t>> packets_;
};

}  // namespace sample
