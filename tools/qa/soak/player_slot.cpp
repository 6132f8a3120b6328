#include "player_slot.hpp"

#include <fmt/format.h>

namespace sheaf::soak {
namespace {

/// Longer than a client waits for its goodbye to arrive, so that destroying it blocks nobody.
constexpr Seconds time_to_go{2.5};

}  // namespace

void PlayerSlot::tick(Seconds now, Seconds delta) {
    advance(now);
    wire_.pump();
    client_->tick(delta);
    wire_.pump();
    if (client_->disconnection() && phase_ < Phase::going) note_disconnection(now);
}

void PlayerSlot::advance(Seconds now) {
    if (shared_.is_break && phase_ == Phase::playing) return go(now);
    if (now < until_ || (shared_.is_break && phase_ == Phase::going)) return;
    if (phase_ == Phase::empty || phase_ == Phase::going) {
        add_bot();
    } else if (phase_ == Phase::joining && client_->state() == ClientState::connected) {
        ++shared_.joins;
        enter(Phase::playing, now + about(shared_.options.stay));
    } else if (phase_ == Phase::playing && !shared_.is_last_round) {
        take_turn(now);
    } else if (phase_ == Phase::cut_off && client_->game()->is_reconnecting()) {
        wire_.set_cut(false);
        enter(Phase::returning);
    } else if (phase_ == Phase::returning && !client_->game()->is_reconnecting()) {
        ++shared_.resumes;
        enter(Phase::playing, now + about(shared_.options.stay));
    }
}

void PlayerSlot::add_bot() {
    client_.reset();
    wire_.pump();
    wire_.set_cut(false);
    client_ = std::make_unique<Client>(ClientOptions{.modules = {shared_.arena},
                                                     .port = wire_.port(),
                                                     .player_name = fmt::format("bot{:05}", ++shared_.bots_made),
                                                     .is_bot = true,
                                                     .seed = shared_.random(),
                                                     .log_sink = [](LogLevel, std::string_view) {}});
    enter(Phase::joining);
}

void PlayerSlot::take_turn(Seconds now) {
    const std::size_t turn = shared_.turns++ % 3;
    wire_.set_cut(turn != 0);
    if (turn == 1) return enter(Phase::cut_off, now + about(2 * shared_.options.link_timeout));
    ++(turn == 0 ? shared_.leaves : shared_.vanishings);
    go(now);
}

void PlayerSlot::go(Seconds now) {
    shared_.gone.push_back(client_->player_name());
    client_->leave();
    enter(Phase::going, now + time_to_go);
}

void PlayerSlot::note_disconnection(Seconds now) {
    const Disconnection& end = *client_->disconnection();
    if (end.cause == DisconnectCause::match_ended) return enter(Phase::ended);
    // Loss alone can make a handshake take too long.
    if (phase_ == Phase::joining && end.cause == DisconnectCause::timed_out) {
        ++shared_.failed_joins;
        shared_.gone.push_back(client_->player_name());
    } else {
        shared_.problems.push_back(fmt::format("{} was lost: {}", client_->player_name(), end.reason));
    }
    enter(Phase::going, now + time_to_go);
}

void PlayerSlot::enter(Phase phase, Seconds until) {
    phase_ = phase;
    until_ = until;
}

Seconds PlayerSlot::about(Seconds mean) {
    return mean * std::uniform_real_distribution(0.5, 1.5)(shared_.random);
}

}  // namespace sheaf::soak
