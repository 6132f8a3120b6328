#pragma once

#include "game/session.hpp"

#include <sheaf/client/client.hpp>

namespace arena::play {

/// A person plays one pawn.
class MatchSession final : public Session {
public:
    explicit MatchSession(sheaf::Client& client) : client_(client) {}

    bool is_over() const override { return client_.state() == sheaf::ClientState::disconnected; }

private:
    /// An own shot, drawn from the moment of the click. The server's projectile comes a round trip later.
    struct Tracer {
        Vec2 position;
        Vec2 velocity;
        sheaf::Seconds age{0};
    };

    sheaf::Engine& engine() const override { return client_.engine(); }
    void obey(Command command) override;
    void advance(const Controls& controls, sheaf::Seconds delta) override;
    void draw_world(Picture& picture, const sheaf::World& world) const override;
    std::vector<Row> figures() const override;
    std::string_view key_help() const override;

    void follow_pawn();
    void move_tracers(sheaf::Seconds delta);

    sheaf::Client& client_;
    sheaf::Ref<ArenaPawn> pawn_;
    sheaf::ScopedSubscription firing_;
    std::vector<Tracer> tracers_;
    sheaf::Seconds click_left_{0};
};

}  // namespace arena::play
