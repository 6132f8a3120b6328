#pragma once

#include "game/session.hpp"

#include <sheaf/client/replay_player.hpp>

namespace arena::play {

/// A person watches a recorded match. It stays open at the end, so that they can seek back.
class ReplaySession final : public Session {
public:
    explicit ReplaySession(sheaf::ReplayPlayer& player) : player_(player) {}

    bool is_over() const override { return player_.failure().has_value(); }

private:
    sheaf::Engine& engine() const override { return player_.engine(); }
    void obey(Command command) override;
    void advance(const Controls& controls, sheaf::Seconds delta) override;
    void draw_world(Picture& picture, const sheaf::World& world) const override;
    std::vector<Row> figures() const override;
    std::string_view key_help() const override;

    sheaf::ReplayPlayer& player_;
    bool is_paused_ = false;
};

}  // namespace arena::play
