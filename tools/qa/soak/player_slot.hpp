#pragma once

#include "lossy_wire.hpp"
#include "soak.hpp"

#include <sheaf/client/client.hpp>

#include <memory>
#include <random>
#include <string>
#include <vector>

namespace sheaf::soak {

/// What all player slots share.
struct SharedState {
    const SoakOptions& options;
    ModuleDefinition arena;
    std::uint16_t server_port = 0;
    std::mt19937_64 random{options.seed};
    /// In the last round each slot fills, and its bot stays.
    bool is_last_round = false;
    /// Between two rounds each bot leaves as soon as it can, and no new one comes.
    bool is_break = false;

    std::size_t bots_made = 0;
    std::size_t turns = 0;  ///< Leaving, vanishing and losing the link take turns.
    std::size_t joins = 0;
    std::size_t failed_joins = 0;
    std::size_t leaves = 0;
    std::size_t vanishings = 0;
    std::size_t resumes = 0;
    std::vector<std::string> gone{};  ///< Bots that the server may still be waiting for.
    std::vector<std::string> problems{};
};

/// A place in the match that one bot after another occupies.
class PlayerSlot {
public:
    explicit PlayerSlot(SharedState& shared)
        : shared_(shared), wire_(shared.server_port, shared.options.loss_percent / 100, shared.random()) {}

    void tick(Seconds now, Seconds delta);
    /// Whether its bot is in the match, with its link.
    bool is_playing() const { return phase_ == Phase::playing && client_->is_settled(); }
    /// Null until the first tick.
    Client* client() const { return client_.get(); }
    /// Whether its bot has left or vanished.
    bool is_vacant() const { return phase_ == Phase::going; }

private:
    enum class Phase : std::uint8_t { empty, joining, playing, cut_off, returning, going, ended };

    void advance(Seconds now);
    void add_bot();
    void take_turn(Seconds now);
    void go(Seconds now);
    void note_disconnection(Seconds now);
    void enter(Phase phase, Seconds until = {});
    /// A random time from 0.5 to 1.5 times `mean`.
    Seconds about(Seconds mean);

    SharedState& shared_;
    LossyWire wire_;
    std::unique_ptr<Client> client_;
    Phase phase_ = Phase::empty;
    Seconds until_{0};
};

}  // namespace sheaf::soak
