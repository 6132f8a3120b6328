#include "simulation/scripted_match.hpp"

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/feature/feature_manager.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <stdexcept>
#include <utility>

namespace sheaf::detail::simulation {
namespace {

/// The time-outs are short, so that a match of seconds has players who return and players who are too late.
constexpr Seconds simulated_link_timeout{1};
constexpr Seconds simulated_reconnect_timeout{3};
/// The server keeps a client that is cut off as it joins or travels for this long, whatever the two above say.
constexpr Seconds simulated_load_timeout{30};
/// A link that is merely bad must not get its client dropped.
constexpr Seconds no_timeout{86'400};

constexpr Seconds patience_for_login{6};
constexpr Seconds patience_for_object{1};
constexpr Seconds patience_for_rest = simulated_load_timeout + Seconds(10);
constexpr Seconds time_after_last_step{2};

constexpr Seconds shortest_round{1};
constexpr std::size_t rounds_to_glance = 8;
constexpr std::size_t rounds_to_suspect = 3 * rounds_to_glance;
/// A slow leak needs this many rounds to show in each quarter for certain.
constexpr std::size_t rounds_to_clear = 32;
constexpr std::size_t most_rounds = 4096;
/// Longer than most timers that clean up after a player.
constexpr Seconds time_to_prove_growth{120};

FeatureManager& features_of(const testing::Match& match) {
    return *match.game().subsystem<FeatureManager>();
}

}  // namespace

ScriptedMatch::ScriptedMatch(const testing::SimulationOptions& options, Staging staging, Outcome& outcome,
                             std::function<void()> on_tick)
    : options_(options), staging_(std::move(staging)), outcome_(outcome), on_tick_(std::move(on_tick)) {
    SideWatch& watch = watches_.emplace_back("the server", outcome.findings, receipts_);
    try {
        match_ = std::make_unique<testing::Match>(match_options());
    } catch (const std::invalid_argument&) {
        throw;
    } catch (...) {
        watch.run([] { throw; });
        return;
    }
    set_observer(match_->engine(), &watch);
    receipts_.list_members(match_->engine());
    // What the game threw as it began, ahead of anything that follows from that.
    watch.run([&] { rethrow_reported(match_->engine()); });
    for (const std::string& feature : options.features) {
        const Result<void> activated = features_of(*match_).activate(feature);
        if (activated || is_over()) continue;
        destroy_match();
        throw std::invalid_argument(activated.error());
    }
}

ScriptedMatch::~ScriptedMatch() {
    destroy_match();
}

void ScriptedMatch::destroy_match() {
    // A held input may refer to the match's objects and tables.
    players_.clear();
    // `Match` throws from its destructor, which `unique_ptr` would turn into an abort.
    const testing::Match* const match = match_.release();
    watches_.front().run([match] { delete match; });
}

testing::MatchOptions ScriptedMatch::match_options() {
    return {.modules = options_.modules,
            .content_dirs = options_.content_dirs,
            .level = options_.level,
            .levels = options_.levels,
            .net_mode = options_.net_mode,
            .tick_rate = options_.tick_rate,
            .seed = staging_.seed,
            .trace = false,
            .configure_server =
                [this](ServerOptions& server) {
                    server.is_bot = true;
                    server.hello_timeout = server.load_timeout = simulated_load_timeout;
                    server.ack_timeout = no_timeout;
                    server.link_timeout = std::max(simulated_link_timeout, Seconds(8 / options_.tick_rate));
                    server.reconnect_timeout = simulated_reconnect_timeout;
                    server.log_sink = log_sink("server");
                    server.trace_file = trace_file("server");
                },
            .settings = options_.settings,
            .strict = options_.strict,
            .login = options_.net_mode == NetMode::listen_server ? options_.login : KeyValues()};
}

LogSink ScriptedMatch::log_sink(const std::string& file) const {
    if (staging_.folder.empty()) return [](LogLevel /*level*/, std::string_view /*line*/) {};
    const auto stream = std::make_shared<std::ofstream>(staging_.folder + "/" + file + ".log");
    return [stream, &outcome = outcome_](LogLevel /*level*/, std::string_view line) {
        *stream << "tick " << outcome[Activity::ticks] << ": " << line << '\n' << std::flush;
    };
}

std::string ScriptedMatch::trace_file(const std::string& file) const {
    return staging_.folder.empty() ? std::string() : staging_.folder + "/" + file + ".jsonl";
}

bool ScriptedMatch::is_over() const {
    return !outcome_.findings.empty() || outcome_[Activity::ticks] >= staging_.last_tick;
}

Player* ScriptedMatch::find_player(const std::string& name) const {
    const auto found = players_by_name_.find(name);
    return found != players_by_name_.end() && !found->second->is_gone() ? found->second : nullptr;
}

ObjectNames ScriptedMatch::names_for(const Player& player) const {
    return ObjectNames(player.client().engine(), match_->engine(), history_);
}

std::size_t ScriptedMatch::ticks_in(Seconds time) const {
    return static_cast<std::size_t>(std::ceil(time.count() * options_.tick_rate));
}

// Time

void ScriptedMatch::tick() {
    on_tick_();
    SideWatch& server = watches_.front();
    server.run([&] { match_->step_server(); });
    if (const std::optional<std::string>& failure = match_->server().failure())
        server.report(FailureKind::error, *failure, "the match failed: " + *failure);
    if (outcome_.findings.empty()) history_.update(match_->engine());
    // The clients tick even after a failure, so that their traces reach as far as the server's.
    for (Player& player : players_) {
        player.tick();
        if (const std::string secret = receipts_.finish_tick(match_->engine(), player.client().name()); !secret.empty())
            player.watch().report(
                FailureKind::secret, secret,
                "the secret " + secret +
                    " has arrived, though that player neither owns its actor nor is in one of its groups");
    }
    ++outcome_[Activity::ticks];
}

void ScriptedMatch::wait(std::size_t ticks) {
    for (; ticks > 0 && !is_over(); --ticks) tick();
}

bool ScriptedMatch::wait_until(const std::function<bool()>& holds, Seconds patience) {
    for (std::size_t left = ticks_in(patience); !is_over(); --left) {
        if (holds()) return true;
        if (left == 0) break;
        tick();
    }
    return false;
}

// Steps

void ScriptedMatch::take(const ScriptStep& step) {
    if (is_over()) return;
    try {
        step.kind == ScriptStep::Kind::repeat ? repeat() : run(step);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(fmt::format("the step \"{}\" does not fit: {}", spell(step), error.what()));
    }
    if (step.kind != ScriptStep::Kind::repeat) taken_.push_back(step);
}

void ScriptedMatch::finish() {
    wait(ticks_in(time_after_last_step));
    // A feature may have brought more classes.
    if (match_) receipts_.list_members(match_->engine());
    outcome_.receipts = receipts_.receipts();
}

void ScriptedMatch::leave_out(const ScriptStep& step, const std::string& reason) {
    if (round_ == 1 && !is_over())
        outcome_.notes.push_back(fmt::format("\"{}\" was left out: {}", spell(step), reason));
}

void ScriptedMatch::run(const ScriptStep& step) {
    if (step.kind == ScriptStep::Kind::wait) return wait(step.count);
    if (step.kind == ScriptStep::Kind::compare) return compare();
    if (step.kind == ScriptStep::Kind::join) return join(step);
    if (step.player.empty()) return run_on_server(step);
    Player* player = find_player(step.player);
    player != nullptr ? run_for_player(step, *player) : leave_out(step, "that player is not in the match");
}

void ScriptedMatch::run_on_server(const ScriptStep& step) {
    Result<void> result;
    watches_.front().run([&] {
        if (step.kind == ScriptStep::Kind::travel) {
            result = match_->game().travel(step.name);
            ++outcome_[Activity::travels];
        } else {
            FeatureManager& features = features_of(*match_);
            result =
                step.kind == ScriptStep::Kind::activate ? features.activate(step.name) : features.deactivate(step.name);
        }
    });
    if (result || is_over()) return;
    // A game may well refuse a feature for a while.
    if (step.kind == ScriptStep::Kind::travel || !features_of(*match_).state(step.name))
        throw std::invalid_argument(result.error());
    leave_out(step, result.error());
}

void ScriptedMatch::run_for_player(const ScriptStep& step, Player& player) {
    if (step.kind == ScriptStep::Kind::restore) return player.restore();
    if (step.kind == ScriptStep::Kind::lose_to_client) return player.client().to_client().drop_next(step.count);
    if (step.kind == ScriptStep::Kind::lose_to_server) return player.client().to_server().drop_next(step.count);

    wait_until([&] { return player.can_play() || player.is_gone(); }, patience_for_login);
    if (is_over()) return;
    if (step.kind == ScriptStep::Kind::leave) return player.leave();
    if (!player.can_play()) return leave_out(step, "that player has not got in");
    step.kind == ScriptStep::Kind::cut ? player.cut() : act(step, player);
}

void ScriptedMatch::join(const ScriptStep& step) {
    if (find_player(step.player) != nullptr) return;
    std::string error;
    const std::optional<LinkSpec> link = step.link.empty() ? LinkSpec() : parse_link_spec(step.link, error);
    if (!link) throw std::invalid_argument(error);
    // The server refuses a name that is still logged in.
    if (const auto before = players_by_name_.find(step.player); before != players_by_name_.end())
        wait_until([&] { return !before->second->client().has_connection(); }, patience_for_login);
    if (is_over()) return;

    // With a new name in each round, a table of the players by name grows too.
    const std::string name = round_ == 1 ? step.player : fmt::format("{}{}{}", step.player, name_suffix_mark, round_);
    const std::size_t visit = ++joins_by_name_[step.player];
    const std::string file = visit == 1 ? step.player : fmt::format("{}.{}", step.player, visit);
    const auto configure = [&](ClientOptions& client) {
        client.join_timeout = no_timeout;
        client.log_sink = log_sink(file);
        client.trace_file = trace_file(file);
    };
    testing::MatchClient& client = match_->begin_join(
        name, {.link = link, .is_bot = step.is_bot, .configure_client = configure, .login = options_.login});
    SideWatch& watch = watches_.emplace_back(name + "'s client", outcome_.findings, receipts_);
    players_by_name_[step.player] = &players_.emplace_back(client, step.is_bot, *link, watch, outcome_);
    // Or the server's next step would throw it as its own.
    watch.run([&] { rethrow_reported(client.engine()); });
}

void ScriptedMatch::act(const ScriptStep& step, Player& player) {
    const auto has_acted = [&] {
        return player.can_play() && player.act(step, names_for(player), history_.last_destroyed());
    };
    const std::string key = step.player + " " + step.target;
    if (wait_until(has_acted, awaited_in_vain_.contains(key) ? Seconds(0) : patience_for_object)) return;
    awaited_in_vain_.insert(key);
    leave_out(step, "an object that it names is not there");
}

void ScriptedMatch::compare() {
    // Nothing would be compared if the pause came ahead of all that the last steps set off.
    wait(1);
    const auto set_catching_up = [&](bool is_catching_up) {
        match_->server().set_paused(is_catching_up);
        for (Player& player : players_) player.set_catching_up(is_catching_up);
    };
    set_catching_up(true);
    // Twice in a row, so that what a client sent in the first tick has been taken in.
    std::size_t quiet_ticks = 0;
    const auto is_at_rest = [&] {
        const bool is_quiet = match_->server().is_settled() && std::ranges::all_of(players_, &Player::is_at_rest);
        quiet_ticks = is_quiet ? quiet_ticks + 1 : 0;
        return quiet_ticks > 2;
    };
    if (wait_until(is_at_rest, patience_for_rest)) {
        for (Player& player : players_) player.compare_with_server();
    } else if (!is_over()) {
        outcome_.was_restless = true;
    }
    set_catching_up(false);
}

// Growth

void ScriptedMatch::repeat() {
    Census census;
    const std::uint64_t first_tick = outcome_[Activity::ticks];
    while (!is_over() && census.rounds() < most_rounds) {
        ++round_;
        const std::uint64_t earliest_end = outcome_[Activity::ticks] + ticks_in(shortest_round);
        for (const ScriptStep& step : taken_) {
            if (!is_over()) run(step);
        }
        while (!is_over() && outcome_[Activity::ticks] < earliest_end) tick();
        if (is_over()) return;
        take_census(census);
        const Seconds time(static_cast<double>(outcome_[Activity::ticks] - first_tick) / options_.tick_rate);
        if (judge_growth(census, time)) return;
    }
}

void ScriptedMatch::take_census(Census& census) const {
    census.begin_round();
    census.count(match_->engine());
    census.note({false, Gauge::Kind::queue, "queue"}, match_->server().stats().worst_queued_bytes / 1024);
    for (const Player& player : players_) {
        if (player.can_play()) census.count(player.client().engine());
    }
}

bool ScriptedMatch::judge_growth(const Census& census, Seconds time) {
    const GrowthRule rule = staging_.growth_rule;
    if (rule == GrowthRule::proof ? census.rounds() < rounds_to_clear : census.rounds() % rounds_to_glance != 0)
        return false;
    std::vector<Census::Trend> trends = census.rising();
    std::erase_if(trends, [&](const Census::Trend& each) {
        // What is inside a class that may grow does so with it.
        const std::string& name = each.gauge.name;
        return std::ranges::count(options_.may_grow, name) +
                   std::ranges::count(options_.may_grow, name.substr(0, name.find('.'))) >
               0;
    });
    const auto is_past_limit = [&](const Census::Trend& each) {
        return time >= time_to_prove_growth && each.last > each.first + options_.growth_limit;
    };
    if (trends.empty()) return true;
    if (rule == GrowthRule::suspicion && census.rounds() < rounds_to_suspect) return false;
    if (rule == GrowthRule::proof && std::ranges::none_of(trends, is_past_limit)) return false;
    for (const Census::Trend& trend : trends) {
        if (rule == GrowthRule::proof && !is_past_limit(trend)) continue;
        const std::string subject = trend.gauge.describe();
        outcome_.findings.push_back({FailureKind::growth, subject,
                                     fmt::format("{} only grows: from {} to {} in {} rounds and {:.0f} s", subject,
                                                 trend.first, trend.last, census.rounds(), time.count())});
    }
    return true;
}

}  // namespace sheaf::detail::simulation
