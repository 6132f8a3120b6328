#include "run/sim_client.hpp"

#include <sheaf/replication/limits.hpp>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <memory>
#include <string_view>

namespace sim {
namespace {

constexpr unsigned patience_under_loss = 60;
constexpr std::size_t ample_budget = 200'000;
/// Several of a tour's worlds, but not all.
constexpr std::size_t max_objects_on_tour = 250;

unsigned ticks_in(sheaf::Seconds time) {
    return static_cast<unsigned>(std::lround(time.count() * ticks_per_second));
}

sheaf::LinkSpec draw_link(Dice& dice) {
    const auto ticks = [&](std::initializer_list<int> choices) {
        return sheaf::Seconds(dice.among(choices) / ticks_per_second);
    };
    // This jitter holds back the handshake's messages too, so that game packets overtake them.
    sheaf::LinkSpec link{.delay = ticks({0, 0, 1, 2, 4, 9}), .jitter = ticks({0, 0, 0, 2, 5})};
    if (!dice.one_in(6)) return link;
    link.rate = dice.among({10'000, 30'000, 100'000});
    link.queue = ticks({3, 6, 12});
    return link;
}

}  // namespace

sheaf::LogSink MatchContext::log_sink(const std::string& side) const {
    const auto file =
        trace_folder.empty() ? nullptr : std::make_shared<std::ofstream>(trace_folder + "/" + side + ".log");
    return [file, &judge = oracle](sheaf::LogLevel /*level*/, std::string_view line) {
        if (file) *file << "tick " << judge.tick() << ": " << line << '\n' << std::flush;
    };
}

std::string MatchContext::trace_file(const std::string& side) const {
    return trace_folder.empty() ? "" : trace_folder + "/" + side + ".jsonl";
}

SimClient::SimClient(sheaf::testing::Match& match, const MatchContext& context, std::size_t index, std::uint64_t seed)
    : context_(context),
      oracle_(context.oracle),
      tally_(context.outcome.tally),
      index_(index),
      dice_(seed),
      link_(context.has_perfect_links ? sheaf::LinkSpec{} : draw_link(dice_)),
      probe_(oracle_, tally_, index),
      client_(begin_join(match)) {
    client_.engine().subsystem<Witness>()->listener = &probe_;
    probe_.observed = &client_.client();
    game_started_ = client_.client().game_started().subscribe([this](sheaf::GameInstance& game) {
        director_.emplace(game, dice_.bits(), context_.mix, tally_,
                          ClientDirector::Powers{[this] { leave(); }, [this] { client_.client().tick(); }});
    });

    const LinkConditions down = context.has_perfect_links ? LinkConditions{} : LinkConditions::draw(dice_);
    const LinkConditions up = context.has_perfect_links || dice_.one_in(2) ? down : LinkConditions::draw(dice_);
    down_.emplace(client_.to_client(), down, dice_.bits(), tally_,
                  [this](auto bytes, bool arrives) { note_packet(bytes, true, arrives); });
    up_.emplace(client_.to_server(), up, dice_.bits(), tally_,
                [this](auto bytes, bool arrives) { note_packet(bytes, false, arrives); });

    const bool has_bottleneck = link_.rate > 0;
    const sheaf::Seconds queueing =
        has_bottleneck ? link_.queue + sheaf::Seconds(3000 / link_.rate) : sheaf::Seconds(0);
    const unsigned lag = ticks_in(link_.delay + link_.jitter + queueing);
    pace_.hides_packets = has_bottleneck;
    pace_.lag = lag > 0 ? lag + 1 : 0;
    pace_.patience = 8 + lag + ticks_in(link_.jitter) + (down.is_clean() && !has_bottleneck ? 0 : patience_under_loss);
    const bool is_tight = !context.has_perfect_links && dice_.one_in(3);
    set_budget(is_tight ? dice_.among<std::size_t>({2000, 6000, 20'000, 45'000}) : 1'000'000);

    tally_.add(Event::joins);
    if (is_tight) tally_.add(Event::tight_budgets);
    if (has_bottleneck) tally_.add(Event::bottlenecks);
    if (link_.delay + link_.jitter > sheaf::Seconds(0)) tally_.add(Event::delayed_links);
}

sheaf::testing::MatchClient& SimClient::begin_join(sheaf::testing::Match& match) {
    const std::string name = player_name(index_);
    return match.begin_join(name, {.link = link_, .configure_client = [&](sheaf::ClientOptions& options) {
                                       options.join_timeout = endless;
                                       if (context_.mix.is_tour) options.max_objects = max_objects_on_tour;
                                       options.log_sink = context_.log_sink(name);
                                       options.trace_file = context_.trace_file(name);
                                   }});
}

void SimClient::note_packet(std::span<const std::uint8_t> bytes, bool is_down, bool arrives) {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    const std::uint64_t place = (std::uint64_t{oracle_.tick()} * max_clients + index_) * 2 + (is_down ? 1 : 0);
    std::uint64_t& digest = context_.outcome.wire_digest;
    digest = scramble(digest + place) + hash_bytes(text);
    if (!arrives) oracle_.link_disturbed(index_);
    if (!is_down) return;
    oracle_.packet_sent(index_, bytes, arrives && !has_dead_link_);
    if ((context_.first_packet + ++packets_down_) % 65'536 == 0) tally_.add(Event::counter_wraps);
}

void SimClient::set_budget(std::size_t bytes_per_second) {
    bytes_per_second_ = bytes_per_second;
    pace_.bytes_per_tick = static_cast<double>(bytes_per_second) / ticks_per_second;
    oracle_.set_pace(index_, pace_);
    if (client_.has_connection()) client_.connection().set_bytes_per_second(bytes_per_second);
}

void SimClient::welcome(sheaf::Connection& player) {
    has_logged_in_ = true;
    player.set_bytes_per_second(bytes_per_second_);
}

void SimClient::set_severity(Severity severity) {
    down_->set_severity(severity);
    up_->set_severity(severity);
    if (severity == Severity::as_drawn) return;
    set_budget(std::max(bytes_per_second_, ample_budget));
    widen_link();
}

void SimClient::widen_link() {
    if (std::exchange(link_.rate, 0) > 0) client_.set_link(link_);
}

void SimClient::begin_tick() {
    if (restore_at_ == oracle_.tick()) client_.restore();
    // These lose or reorder packets where no lane shows it.
    if (has_dead_link_ || link_.jitter > sheaf::Seconds(0) || link_.rate > 0) oracle_.link_disturbed(index_);
    up_->step();
}

void SimClient::tick(bool is_playing) {
    down_->step();
    const bool was_gone = is_gone();
    if (director_) director_->is_playing = is_playing;
    probe_.tick(client_.client());
    if (is_gone() && !was_gone) check_departure();
    note_resumption();
    if (is_playing && client_.is_connected()) director_->take_turn();
}

void SimClient::cut() {
    if (!client_.is_connected() || goodbye_) return;
    // A client that is already reconnecting may be cut again, at any step of resuming.
    client_.cut();
    has_dead_link_ = pace_.hides_packets = true;
    // What a cut loses is resent only once the loss is detected, as on a lossy link.
    pace_.patience = std::max(pace_.patience, patience_under_loss);
    oracle_.set_pace(index_, pace_);
    restore_at_ = oracle_.tick() + dice_.among<Tick>({1, 10, 35, 60});
    tally_.add(Event::link_cuts);
}

void SimClient::note_resumption() {
    const sheaf::GameInstance* game = client_.client().game();
    const bool is_reconnecting = game != nullptr && game->is_reconnecting();
    // Heavy loss can time a link out just as a cut does.
    if (is_reconnecting && goodbye_) may_miss_calls_ = true;
    if (!std::exchange(is_reconnecting_, is_reconnecting) || is_reconnecting || is_gone()) return;
    tally_.add(Event::resumptions);
    if (oracle_.tick() >= restore_at_) has_dead_link_ = false;
}

void SimClient::prepare_goodbye() {
    // The server may count the player as away before the client notices anything.
    const bool is_away = client_.has_connection() && client_.connection().is_away();
    may_miss_calls_ = may_miss_calls_ || has_dead_link_ || is_away;
    // A goodbye waits only a limited time for pending calls.
    widen_link();
}

void SimClient::leave() {
    // A goodbye over a dead link is lost, and the server would keep the player slot for the whole reconnect time-out.
    if (is_gone() || has_dead_link_ || goodbye_) return;
    goodbye_ = sheaf::DisconnectCause::left;
    may_miss_calls_ = true;
    prepare_goodbye();
    const bool can_call = client_.is_connected() && client_.client().world() != nullptr && !probe_.is_ticking();
    if (can_call && dice_.one_in(2)) director_->call_server();
    client_.leave();
    // From inside a callback, it leaves at the end of the tick.
    probe_.has_left = !probe_.is_ticking();
    if (can_call) director_->call_server();
    tally_.add(Event::leaves);
}

void SimClient::kick(sheaf::Connection& player) {
    if (player.kick_reason()) return;
    if (!goodbye_) goodbye_ = sheaf::DisconnectCause::kicked;
    prepare_goodbye();
    oracle_.calls_to_server().excuse(index_);
    player.kick("drawn by lot");
    tally_.add(Event::kicks);
}

void SimClient::expect_end() {
    if (!goodbye_) goodbye_ = sheaf::DisconnectCause::match_ended;
    prepare_goodbye();
    oracle_.calls_to_server().excuse(index_);
}

void SimClient::check_departure() {
    const sheaf::Disconnection& end = *client_.client().disconnection();
    // Overload ends in an error that names the limit.
    const bool was_flooded =
        tally_.counts.at(static_cast<std::size_t>(Event::calls_to_clients)) >= sheaf::limits::queued_calls;
    if (was_flooded && end.reason.find("limits::call_backlog") != std::string::npos) return;
    const bool came_too_late = goodbye_ == sheaf::DisconnectCause::match_ended && !has_logged_in_;
    if (end.cause != goodbye_ && !came_too_late && !may_miss_calls_)
        oracle_.report(0, client_.name() + " was lost: " + end.reason);
    else if (!may_miss_calls_)
        oracle_.calls_to_clients().check_all_ran(index_);
}

bool SimClient::is_quiet() const {
    if (is_gone()) return !client_.has_connection();
    return client_.has_connection() && !goodbye_ && !has_dead_link_ && client_.client().is_settled();
}

void SimClient::settled() {
    if (is_gone()) return oracle_.requests().check_all_answered(index_);
    probe_.settled(client_.game());
    tally_.add(Event::convergences);
}

}  // namespace sim
