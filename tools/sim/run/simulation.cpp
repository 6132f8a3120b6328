// The course of a match.

#include "run/simulation.hpp"

#include <algorithm>
#include <exception>
#include <fstream>

namespace sim {
namespace {

/// Once writes stop, links stay as they are for this long, and are then calm and have no budget to speak of.
constexpr int ticks_before_calm = 45;
/// The worst weather can hold up a backlog for minutes. What is still unsettled a minute on, with none, is stuck.
constexpr int ticks_before_clear = 600;
constexpr int most_ticks_to_settle = ticks_before_clear + 1800;

}  // namespace

Outcome play_seed(std::uint64_t seed, const std::string& trace_folder) {
    Outcome outcome;
    Oracle oracle;
    try {
        Simulation(seed, trace_folder, oracle, outcome).play();
        oracle.match_ended();
    } catch (const std::exception& error) {
        oracle.report(0, std::string("an exception: ") + error.what());
    }
    if (!trace_folder.empty()) {
        std::ofstream file(trace_folder + "/history.log");
        oracle.write_history(file);
    }
    outcome.violations = oracle.violations();
    const Oracle::Evidence& evidence = oracle.evidence();
    outcome.tally.add(Event::states_checked, evidence.states);
    outcome.tally.add(Event::markers_in_packets, evidence.markers_found);
    outcome.tally.add(Event::owed_calls_run, evidence.calls_owed);
    outcome.tally.add(Event::references_resolved, evidence.references_resolved);
    outcome.tally.add(Event::crowded_ticks, evidence.crowded_ticks);
    return outcome;
}

Simulation::Simulation(std::uint64_t seed, std::string trace_folder, Oracle& oracle, Outcome& outcome)
    : dice_(seed),
      trace_folder_(std::move(trace_folder)),
      oracle_(oracle),
      outcome_(outcome),
      tally_(outcome.tally),
      mix_(Mix::draw(dice_)),
      director_(dice_.bits(), mix_, tally_),
      has_perfect_links_(dice_.one_in(mix_.crowd > 0 ? 3 : 20)),
      turnover_odds_(dice_.among({0, 200, 40})),
      cut_odds_(dice_.among({0, 0, 0, 300, 60})),
      server_probe_(oracle) {
    start_server(seed);
}

void Simulation::play() {
    // So the oracle's ticks have the numbers that they have in the traces.
    match_->step_server();
    server_probe_.end_tick(0, false);
    for (int count = dice_.among({1, 2, 2, 3, 3, 5}); count > 0; --count) join();
    // In most matches the players are there from the start.
    if (!dice_.one_in(4)) settle();

    const bool is_long = mix_.crowd < 100 && dice_.one_in(50);
    for (int rounds = is_long ? 3 : 1; rounds > 0 && oracle_.violations().empty(); --rounds) {
        is_playing_ = true;
        for (int ticks = is_long ? dice_.between(100, 400) : dice_.between(15, 90); ticks > 0; --ticks) {
            come_and_go();
            step();
        }
        is_playing_ = false;
        settle();
    }
    // The dumps are Sheaf's own account, and slow, so they are a second opinion on a few matches.
    if (!dice_.one_in(32)) return;
    for (const std::string& difference : match_->differences()) oracle_.report(1, "the dumps differ: " + difference);
    tally_.add(Event::dumps_compared);
}

void Simulation::step() {
    tally_.add(Event::ticks);
    oracle_.begin_tick();
    for (Seat& seat : seats_) {
        cut_or_restore(seat);
        seat.up->step();
    }
    match_->step_server();
    server_probe_.end_tick(clients_in_world(), is_playing_);
    for (Seat& seat : seats_) {
        seat.down->step();
        sheaf::Client& client = seat.client->client();
        const bool was_gone = seat.is_gone();
        client.tick();
        if (seat.is_gone() && !was_gone) check_departure(seat);
        note_resumption(seat);
        if (seat.is_gone() || client.world() == nullptr) continue;
        seat.probe.end_tick(*client.game(), client.stats().received_bytes);
        if (is_playing_ && seat.client->is_connected()) director_.play_client(*client.game());
    }
}

Clients Simulation::clients_in_world() const {
    const sheaf::NetGuid level = match_->world().level().net_guid();
    Clients clients = 0;
    for (const Seat& seat : seats_) {
        if (!seat.client->is_connected()) continue;
        if (seat.client->game().has_first_view() && seat.client->world().level().net_guid() == level)
            clients |= only(seat.index);
    }
    return clients;
}

bool Simulation::is_quiet() const {
    return match_->server().is_settled() && std::ranges::all_of(seats_, [](const Seat& seat) {
               const bool is_on_server = seat.client->has_connection();
               return seat.is_gone() ? !is_on_server
                                     : is_on_server && !seat.has_dead_link && seat.client->client().is_settled();
           });
}

void Simulation::settle() {
    const auto set_sky = [&](Sky sky) {
        for (Seat& seat : seats_) {
            seat.down->set_sky(sky);
            seat.up->set_sky(sky);
            if (sky != Sky::as_drawn) set_budget(seat, std::max<std::size_t>(seat.bytes_per_second, 200'000));
        }
    };
    // Twice running, so that what a client sent in the first tick has been taken in.
    for (int ticks = 0, quiet_ticks = 0; quiet_ticks < 2; ++ticks) {
        if (ticks == most_ticks_to_settle)
            return oracle_.report(1, "the match has not settled after a minute of clear weather");
        if (ticks == ticks_before_calm && oracle_.tick() > static_cast<Tick>(ticks)) set_sky(Sky::calm);
        if (ticks == ticks_before_clear) set_sky(Sky::clear);
        step();
        quiet_ticks = is_quiet() ? quiet_ticks + 1 : 0;
    }
    set_sky(Sky::as_drawn);
    for (Seat& seat : seats_) {
        if (seat.is_gone()) continue;
        seat.probe.settled(seat.client->game());
        tally_.add(Event::convergences);
    }
}

}  // namespace sim
