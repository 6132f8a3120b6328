// Setting up the server, the clients and their links.

#include "run/simulation.hpp"

#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <fstream>
#include <functional>
#include <memory>
#include <string_view>

namespace sim {
namespace {

constexpr double ticks_per_second = 30;
constexpr unsigned patience_under_loss = 60;
/// Time-outs have tests of their own. Here a client must outlast any weather, so that losing one is a finding.
constexpr sheaf::Seconds endless{3600};

}  // namespace

sheaf::LogSink Simulation::log_sink(const std::string& side) const {
    const auto file =
        trace_folder_.empty() ? nullptr : std::make_shared<std::ofstream>(trace_folder_ + "/" + side + ".log");
    return [file, &oracle = oracle_](sheaf::LogLevel /*level*/, std::string_view line) {
        if (file) *file << "tick " << oracle.tick() << ": " << line << '\n' << std::flush;
    };
}

void Simulation::start_server(std::uint64_t seed) {
    // The wire has 16 bits of a packet's number, or 32.
    if (dice_.one_in(2)) first_packet_ = (std::uint64_t{1} << dice_.among({16U, 16U, 32U})) - 1 - dice_.below(60);
    const bool is_listen_server = dice_.one_in(8);
    if (is_listen_server) tally_.add(Event::listen_servers);
    match_.emplace(sheaf::testing::MatchOptions{
        .modules = {game_module()},
        .level = dice_.one_in(3) ? "plain" : "field",
        .levels = game_levels(),
        .net_mode = is_listen_server ? sheaf::NetMode::listen_server : sheaf::NetMode::dedicated_server,
        .tick_rate = ticks_per_second,
        .seed = seed,
        .first_packet = first_packet_,
        .trace = false,
        .configure_server = [&](sheaf::ServerOptions& options) {
            options.load_timeout = options.ack_timeout = options.reconnect_timeout = endless;
            options.link_timeout = sheaf::Seconds(1);
            options.log_sink = log_sink("server");
            if (!trace_folder_.empty()) options.trace_file = trace_folder_ + "/server.jsonl";
        }});

    sheaf::GameInstance& game = match_->game();
    server_probe_.attach(game);
    game.logged_in.subscribe(game, [this](sheaf::Connection& player) { welcome(player); });
    game.set_repeating_timer(sheaf::Seconds(1e-3), [this, &game] {
        if (is_playing_) director_.play_server(game);
    });
}

void Simulation::join() {
    Seat& seat = seats_.emplace_back(oracle_, tally_, seats_.size());
    const std::string name = player_name(seat.index);
    const int delay = has_perfect_links_ ? 0 : dice_.among({0, 0, 1, 2, 4, 9});
    // This jitter holds back the handshake's messages too, so that game packets overtake them.
    const int jitter = has_perfect_links_ ? 0 : dice_.among({0, 0, 0, 2, 5});
    const sheaf::LinkSpec link{.delay = sheaf::Seconds(delay / ticks_per_second),
                               .jitter = sheaf::Seconds(jitter / ticks_per_second)};
    seat.client = &match_->begin_join(name, {.link = link, .configure_client = [&](sheaf::ClientOptions& options) {
                                                 options.join_timeout = endless;
                                                 options.log_sink = log_sink(name);
                                                 if (!trace_folder_.empty())
                                                     options.trace_file = trace_folder_ + "/" + name + ".jsonl";
                                             }});
    seat.client->engine().subsystem<Witness>()->listener = &seat.probe;

    const Weather down = has_perfect_links_ ? Weather{} : Weather::draw(dice_);
    const Weather up = has_perfect_links_ || dice_.one_in(2) ? down : Weather::draw(dice_);
    seat.down.emplace(seat.client->to_client(), down, dice_.bits(), tally_, [this, &seat](auto bytes, bool arrives) {
        note_packet(seat, bytes, true);
        oracle_.packet_sent(seat.index, bytes, arrives && !seat.has_dead_link);
    });
    seat.up.emplace(seat.client->to_server(), up, dice_.bits(), tally_,
                    [this, &seat](auto bytes, bool /*arrives*/) { note_packet(seat, bytes, false); });
    seat.patience = static_cast<unsigned>(8 + delay + 2 * jitter) + (down.is_fair() ? 0 : patience_under_loss);
    const bool is_tight = !has_perfect_links_ && dice_.one_in(3);
    set_budget(seat, is_tight ? dice_.among<std::size_t>({2000, 6000, 20'000, 45'000}) : 1'000'000);

    tally_.add(Event::joins);
    if (is_tight) tally_.add(Event::tight_budgets);
    if (delay + jitter > 0) tally_.add(Event::delayed_links);
}

void Simulation::welcome(sheaf::Connection& player) {
    player.set_bytes_per_second(seats_.at(client_of(&player).value()).bytes_per_second);
    if (!dice_.one_in(3)) player.join_group(dice_.one_in(2) ? "red" : "blue");
    if (!dice_.one_in(4)) player.set_view_target(dice_.any_of(match_->world().actors()));
}

void Simulation::set_budget(Seat& seat, std::size_t bytes_per_second) {
    seat.bytes_per_second = bytes_per_second;
    oracle_.set_pace(seat.index, {static_cast<double>(bytes_per_second) / ticks_per_second, seat.patience});
    if (seat.client->has_connection()) seat.client->connection().set_bytes_per_second(bytes_per_second);
}

void Simulation::note_packet(Seat& seat, std::span<const std::uint8_t> bytes, bool is_down) {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    const std::uint64_t place = (std::uint64_t{oracle_.tick()} * max_clients + seat.index) * 2 + (is_down ? 1 : 0);
    outcome_.wire_digest = scramble(outcome_.wire_digest + place) + std::hash<std::string_view>()(text);
    if (is_down && (first_packet_ + ++seat.packets_down) % 65'536 == 0) tally_.add(Event::counter_wraps);
}

void Simulation::come_and_go() {
    if (turnover_odds_ == 0 || !dice_.one_in(static_cast<std::size_t>(turnover_odds_))) return;
    const auto present = std::ranges::count(seats_, false, &Seat::is_gone);
    Seat& seat = seats_[dice_.below(seats_.size())];
    // A goodbye over a dead link is not heard, and the server would keep the seat for the whole reconnect time-out.
    if (present > 1 && !seat.is_gone() && !seat.has_dead_link && dice_.one_in(2)) {
        seat.client->leave();
        tally_.add(Event::leaves);
    } else if (present < 6 && seats_.size() < max_clients) {
        join();
    }
}

void Simulation::cut_or_restore(Seat& seat) {
    if (seat.restore_at == oracle_.tick()) seat.client->restore();
    if (!is_playing_ || cut_odds_ == 0 || !seat.client->is_connected() ||
        !dice_.one_in(static_cast<std::size_t>(cut_odds_)))
        return;
    // One that is already dialling is cut again, which may hit any step of its return.
    seat.client->cut();
    seat.has_dead_link = true;
    // What the cut loses is sent again only once it is missed, as in bad weather.
    seat.patience = std::max(seat.patience, patience_under_loss);
    set_budget(seat, seat.bytes_per_second);
    seat.restore_at = oracle_.tick() + dice_.among<Tick>({1, 10, 35, 60});
    tally_.add(Event::link_cuts);
}

void Simulation::note_resumption(Seat& seat) {
    const sheaf::GameInstance* game = seat.client->client().game();
    const bool is_reconnecting = game != nullptr && game->is_reconnecting();
    if (!std::exchange(seat.is_reconnecting, is_reconnecting) || is_reconnecting || seat.is_gone()) return;
    tally_.add(Event::resumptions);
    if (oracle_.tick() >= seat.restore_at) seat.has_dead_link = false;
}

void Simulation::check_departure(const Seat& seat) {
    const sheaf::Disconnection& end = *seat.client->client().disconnection();
    // Overload ends in an error that names the limit.
    const bool was_flooded =
        tally_.counts.at(static_cast<std::size_t>(Event::calls_to_clients)) >= sheaf::limits::queued_calls;
    if (was_flooded && end.reason.find("limits::call_backlog") != std::string::npos) return;
    if (end.cause != sheaf::DisconnectCause::kicked)
        oracle_.report(0, seat.client->name() + " was lost: " + end.reason);
}

}  // namespace sim
