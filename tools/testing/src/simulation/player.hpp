#pragma once

#include "simulation/object_names.hpp"
#include "simulation/script.hpp"
#include "simulation/side_watch.hpp"

#include <sheaf/testing/match_client.hpp>

#include <memory>
#include <string>

namespace sheaf::detail::simulation {

/// One client of a simulated match, from its join on.
class Player {
public:
    /// `watch` must outlive the match.
    Player(testing::MatchClient& client, bool is_bot, const LinkSpec& link, SideWatch& watch, Outcome& outcome);

    [[nodiscard]] testing::MatchClient& client() const { return client_; }
    [[nodiscard]] SideWatch& watch() const { return watch_; }
    [[nodiscard]] bool is_bot() const { return is_bot_; }
    [[nodiscard]] bool is_gone() const { return client_.client().state() == ClientState::disconnected; }
    [[nodiscard]] bool is_cut() const { return is_cut_; }
    /// Whether it is logged in and has a world.
    [[nodiscard]] bool can_play() const { return client_.is_connected() && client_.client().world() != nullptr; }
    /// Whether nothing is under way between it and the server.
    [[nodiscard]] bool is_at_rest() const;

    void tick();
    void leave();
    void cut();
    void restore();
    /// While it catches up its link is perfect, and its game paused.
    void set_catching_up(bool is_catching_up);
    void compare_with_server();

    /// Makes the step's call or request, or holds its input from now on. False if an object that it names is not here.
    /// Throws `std::invalid_argument` if the step does not fit the object's class.
    bool act(const ScriptStep& step, const ObjectNames& names, NetGuid destroyed);

private:
    void hold_input(Actor& actor, std::shared_ptr<void> input);
    void press_held_input();
    void note_changes();

    testing::MatchClient& client_;
    bool is_bot_;
    LinkSpec link_;
    SideWatch& watch_;
    Outcome& outcome_;
    Ref<Actor> steered_;
    std::shared_ptr<void> input_;
    std::size_t ticks_since_gone_ = 0;
    bool has_joined_ = false;
    bool is_cut_ = false;
    bool has_dead_link_ = false;  ///< From a cut until it has reconnected.
    bool is_reconnecting_ = false;
};

}  // namespace sheaf::detail::simulation
