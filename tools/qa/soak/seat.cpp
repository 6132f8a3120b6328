#include "seat.hpp"

#include <fmt/format.h>

namespace sheaf::soak {
namespace {

/// Longer than a client waits for its goodbye to arrive, so that destroying it blocks nobody.
constexpr Seconds time_to_go{2.5};

}  // namespace

void Seat::tick(Seconds now, Seconds delta) {
    advance(now);
    wire_.pump();
    client_->tick(delta);
    wire_.pump();
    if (client_->disconnection() && phase_ < Phase::going) note_disconnection(now);
}

void Seat::advance(Seconds now) {
    if (table_.is_break && phase_ == Phase::playing) return go(now);
    if (now < until_ || (table_.is_break && phase_ == Phase::going)) return;
    if (phase_ == Phase::empty || phase_ == Phase::going) {
        seat_new_bot();
    } else if (phase_ == Phase::joining && client_->state() == ClientState::connected) {
        ++table_.joins;
        enter(Phase::playing, now + about(table_.options.stay));
    } else if (phase_ == Phase::playing && !table_.is_last_round) {
        take_turn(now);
    } else if (phase_ == Phase::cut_off && client_->game()->is_reconnecting()) {
        wire_.set_cut(false);
        enter(Phase::returning);
    } else if (phase_ == Phase::returning && !client_->game()->is_reconnecting()) {
        ++table_.resumes;
        enter(Phase::playing, now + about(table_.options.stay));
    }
}

void Seat::seat_new_bot() {
    client_.reset();
    wire_.pump();
    wire_.set_cut(false);
    client_ = std::make_unique<Client>(ClientOptions{.modules = {table_.arena},
                                                     .port = wire_.port(),
                                                     .player_name = fmt::format("bot{:05}", ++table_.bots_made),
                                                     .is_bot = true,
                                                     .seed = table_.random(),
                                                     .log_sink = [](LogLevel, std::string_view) {}});
    enter(Phase::joining);
}

void Seat::take_turn(Seconds now) {
    const std::size_t turn = table_.turns++ % 3;
    wire_.set_cut(turn != 0);
    if (turn == 1) return enter(Phase::cut_off, now + about(2 * table_.options.link_timeout));
    ++(turn == 0 ? table_.leaves : table_.vanishings);
    go(now);
}

void Seat::go(Seconds now) {
    table_.gone.push_back(client_->player_name());
    client_->leave();
    enter(Phase::going, now + time_to_go);
}

void Seat::note_disconnection(Seconds now) {
    const Disconnection& end = *client_->disconnection();
    if (end.cause == DisconnectCause::match_ended) return enter(Phase::ended);
    // Loss alone can make a handshake take too long.
    if (phase_ == Phase::joining && end.cause == DisconnectCause::timed_out) {
        ++table_.failed_joins;
        table_.gone.push_back(client_->player_name());
    } else {
        table_.problems.push_back(fmt::format("{} was lost: {}", client_->player_name(), end.reason));
    }
    enter(Phase::going, now + time_to_go);
}

void Seat::enter(Phase phase, Seconds until) {
    phase_ = phase;
    until_ = until;
}

Seconds Seat::about(Seconds mean) {
    return mean * std::uniform_real_distribution(0.5, 1.5)(table_.random);
}

}  // namespace sheaf::soak
