#include "run/simulation.hpp"

#include "run/kept_state.hpp"

#include <algorithm>

namespace sim {
namespace {

/// Once writes stop, links keep their conditions for this long. Then they become calm, with an ample budget.
constexpr int ticks_before_calm = 45;
/// The worst links can delay a backlog for minutes. A match that is unsettled after over a minute of clean links is
/// stuck.
constexpr int ticks_before_clear = 600;
constexpr int most_ticks_to_settle = ticks_before_clear + 1800;
constexpr int ticks_of_a_tour = 160;

Mix draw_mix(std::uint64_t seed, Dice& dice) {
    Mix mix = Mix::draw(dice);
    mix.draw_lifetimes(Dice(~seed));
    mix.draw_motion(Dice(seed ^ 0x5555'5555U));
    return mix;
}

}  // namespace

Simulation::Simulation(std::uint64_t seed, std::string trace_folder, std::size_t threads, Oracle& oracle,
                       Outcome& outcome, std::optional<SavePoint> start)
    : start_(std::move(start)),
      dice_(seed),
      save_dice_(scramble(~seed)),
      context_{oracle, outcome, std::move(trace_folder), start_ ? start_->mix : draw_mix(seed, dice_)},
      oracle_(oracle),
      tally_(outcome.tally),
      turnover_odds_(dice_.among({0, 200, 40})),
      cut_odds_(dice_.among({0, 0, 0, 300, 60})),
      store_(start_                       ? start_->store
             : context_.mix.save_odds > 0 ? std::make_shared<CopyableStore>()
                                          : nullptr),
      match_(draw_options(seed, threads)),
      server_probe_(oracle, match_.game(), [this] { return director_.is_acting(); }),
      director_(match_.game(), dice_.bits(), context_.mix, tally_,
                {[this](sheaf::Connection& player) { clients_.at(player_of(player)).kick(player); },
                 [this] { match_.server().tick(); }}),
      welcoming_(match_.game().logged_in.subscribe(
          [this](sheaf::Connection& player) { clients_.at(player_of(player)).welcome(player); })) {
    if (store_) saver_.emplace(match_.server(), start_ ? start_->state : KeptMatch{});
}

Simulation::~Simulation() noexcept(false) {
    for (SimClient& client : clients_) client.stop_playing();
}

sheaf::testing::MatchOptions Simulation::draw_options(std::uint64_t seed, std::size_t threads) {
    const Mix& mix = context_.mix;
    context_.has_perfect_links = mix.is_tour || dice_.one_in(mix.crowd > 0 ? 3 : 12);
    // The wire has 16 bits of a packet's number, or 32.
    if (dice_.one_in(2))
        context_.first_packet = (std::uint64_t{1} << dice_.among({16U, 16U, 32U})) - 1 - dice_.below(60);
    const bool is_listen_server = start_ ? start_->is_listen_server : dice_.one_in(4);
    if (is_listen_server) tally_.add(Event::listen_servers);
    if (mix.is_tour) tally_.add(Event::tours);
    return {.modules = {game_module(), empty_module()},
            .level = dice_.one_in(3)     ? "plain"
                     : mix.has_survivors ? "camp"
                                         : "field",
            .levels = game_levels(mix.game_mode),
            .net_mode = is_listen_server ? sheaf::NetMode::listen_server : sheaf::NetMode::dedicated_server,
            .tick_rate = ticks_per_second,
            .seed = seed,
            .first_packet = context_.first_packet,
            .trace = false,
            .configure_server =
                [this](sheaf::ServerOptions& options) {
                    options.load_timeout = options.ack_timeout = options.reconnect_timeout = endless;
                    options.link_timeout = sheaf::Seconds(1);
                    options.log_sink = context_.log_sink("server");
                    options.trace_file = context_.trace_file("server");
                },
            .threads = threads,
            .save_store = store_,
            .autosave_interval = sheaf::Seconds(save_dice_.among({0.0, 0.1, 1.0}))};
}

std::optional<SavePoint> Simulation::play() {
    if (start_) oracle_.save_check().check_start(start_->state, read_kept_match(match_.game()));
    // So the oracle's ticks have the numbers that they have in the traces.
    match_.step_server();
    server_probe_.end_tick(false);
    if (start_) {
        resume();
    } else {
        for (int count = dice_.among({1, 2, 2, 3, 3, 5}); count > 0; --count) join();
        // In most matches the players are there from the start.
        if (!dice_.one_in(4)) settle();
    }
    play_rounds();
    // A restored match is restarted less often, which bounds a seed's cost.
    return start_ && !save_dice_.one_in(4) ? std::nullopt : std::move(chosen_save_);
}

void Simulation::resume() {
    director_.greets_players = false;
    for (int count = dice_.among({1, 1, 2, 3, 5}); count > 0; --count) join();
    settle();
    oracle_.save_check().check_objects(start_->state, read_kept_match(match_.game()));
    director_.greets_players = true;
}

void Simulation::save() {
    match_.server().save().value();
    tally_.add(Event::saves);
    // A later save has had more to follow, but the chosen one should not always be the last.
    if (chosen_save_ && !save_dice_.one_in(3)) return;
    chosen_save_ = {store_->copy(), saver_->expected_state(), context_.mix,
                    match_.engine().net_mode() == sheaf::NetMode::listen_server};
}

void Simulation::play_rounds() {
    const int most_ticks = start_ ? 30 : 90;
    const bool is_long = !start_ && context_.mix.crowd < 100 && !context_.mix.is_tour && dice_.one_in(50);
    for (int rounds = is_long ? 3 : 1; rounds > 0 && oracle_.violations().empty(); --rounds) {
        play_round(context_.mix.is_tour ? ticks_of_a_tour
                   : is_long            ? dice_.between(100, 400)
                                        : dice_.between(15, most_ticks));
        if (rounds == 1 && dice_.one_in(8)) return end_match();
        settle();
    }
    // Dumps come from Sheaf itself and are slow, so they serve as a cross-check in a few matches. They are the only
    // check of gliders and flares.
    if (!dice_.one_in(context_.mix.has_motion ? 2 : 32)) return;
    for (const std::string& difference : match_.differences()) oracle_.report(1, "the dumps differ: " + difference);
    tally_.add(Event::dumps_compared);
}

void Simulation::join() {
    clients_.emplace_back(match_, context_, clients_.size(), dice_.bits());
}

void Simulation::come_and_go() {
    for (SimClient& client : clients_) {
        if (cut_odds_ != 0 && dice_.one_in(static_cast<std::size_t>(cut_odds_))) client.cut();
    }
    if (turnover_odds_ == 0 || !dice_.one_in(static_cast<std::size_t>(turnover_odds_))) return;
    const auto present = std::ranges::count(clients_, false, &SimClient::is_gone);
    if (present > 1 && dice_.one_in(2))
        clients_[dice_.below(clients_.size())].leave();
    else if (present < 6 && clients_.size() < max_clients)
        join();
}

void Simulation::play_round(int ticks) {
    match_.server().set_paused(false);
    for (SimClient& client : clients_) client.set_paused(false);
    director_.is_playing = true;
    for (; ticks > 0; --ticks) {
        come_and_go();
        step();
    }
    director_.is_playing = false;
}

void Simulation::step() {
    tally_.add(Event::ticks);
    oracle_.begin_tick();
    for (SimClient& client : clients_) client.begin_tick();
    if (saver_ && director_.is_playing && save_dice_.one_in(static_cast<std::size_t>(context_.mix.save_odds))) save();
    match_.step_server();
    server_probe_.end_tick(director_.is_playing);
    if (saver_) saver_->note_returns();
    for (SimClient& client : clients_) client.tick(director_.is_playing);
}

bool Simulation::step_until(const std::function<bool()>& is_done) {
    const auto set_severity = [&](Severity severity) {
        for (SimClient& client : clients_) client.set_severity(severity);
    };
    // A client visits each world in which it is owed calls, and each visit takes it a round trip.
    unsigned longest_lag = 0;
    for (const SimClient& client : clients_) longest_lag = std::max(longest_lag, client.is_gone() ? 0 : client.lag());
    const auto ticks_to_catch_up =
        static_cast<int>(2 * longest_lag * (context_.outcome.tally[Event::travels] - settled_travels_));
    // Twice in a row, so that what a client sent in the first tick has been taken in.
    for (int ticks = 0, quiet_ticks = 0; quiet_ticks < 2; ++ticks) {
        if (ticks == most_ticks_to_settle + ticks_to_catch_up) return false;
        if (ticks == ticks_before_calm && oracle_.tick() > static_cast<Tick>(ticks)) set_severity(Severity::calm);
        if (ticks == ticks_before_clear) set_severity(Severity::clear);
        step();
        quiet_ticks = is_done() ? quiet_ticks + 1 : 0;
    }
    set_severity(Severity::as_drawn);
    return true;
}

void Simulation::settle() {
    // Inputs flow on every tick in which game time passes.
    const bool has_inputs = context_.mix.game_mode == "Race";
    match_.server().set_paused(has_inputs);
    for (SimClient& client : clients_) client.set_paused(has_inputs);
    if (!step_until(
            [&] { return match_.server().is_settled() && std::ranges::all_of(clients_, &SimClient::is_quiet); }))
        return oracle_.report(1, "the match has not settled after over a minute of clean links");
    settled_travels_ = context_.outcome.tally[Event::travels];
    server_probe_.settled();
    for (SimClient& client : clients_) client.settled();
}

void Simulation::end_match() {
    for (SimClient& client : clients_) client.expect_end();
    const bool is_abrupt = dice_.one_in(2);
    tally_.add(is_abrupt ? Event::stops : Event::finishes);
    if (is_abrupt)
        match_.server().stop();
    else
        match_.server().finish();
    const auto is_over = [&] {
        return match_.server().state() == sheaf::ServerState::stopped &&
               std::ranges::all_of(clients_, &SimClient::is_over);
    };
    if (!step_until(is_over)) oracle_.report(1, "the match has not ended after over a minute of clean links");
    for (SimClient& client : clients_) {
        if (client.is_gone()) client.settled();
    }
}

}  // namespace sim
