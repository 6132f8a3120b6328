#include "simulation/director.hpp"

#include "simulation/argument_drawer.hpp"
#include "simulation/schema.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/detail/test_hooks.hpp>
#include <sheaf/core/feature/feature_manager.hpp>
#include <sheaf/core/gameplay/game_mode.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

namespace sheaf::detail::simulation {
namespace {

bool places_game_mode(const Engine& engine, const LevelDescription& level) {
    return std::ranges::any_of(level.actors, [&](const LevelDescription::Placement& each) {
        const Class* type = engine.find_class(each.class_name);
        return type != nullptr && type->derives_from<GameMode>();
    });
}

}  // namespace

Director::Director(const testing::SimulationOptions& options, std::uint64_t seed, ScriptedMatch& match,
                   std::function<void(const ScriptStep&)> announce)
    : options_(options), seed_(seed), match_(match), announce_(std::move(announce)), dice_(seed), mix_(draw_mix()) {
    names_.assign(player_names.begin(), player_names.begin() + static_cast<std::ptrdiff_t>(mix_.most_players));
    if (match.is_over()) return;
    check_named_members();
    if (options.travels) find_destinations();
    if (options.switches_features) features_ = match.match().game().subsystem<FeatureManager>()->known_features();
    std::erase_if(features_, [&](const std::string& each) { return std::ranges::count(options.features, each) > 0; });
}

Director::Mix Director::draw_mix() {
    Mix mix;
    // These are fixed by the seed's number, so that any few seeds in a row have one of each.
    mix.repeats = seed_ % 4 == 0;
    mix.ticks = options_.ticks / (mix.repeats ? 6 : dice_.among<std::size_t>({1, 2, 4}));
    mix.bot_percent = std::array{30, 0, 50, 80, 20}[seed_ % 5];
    mix.wild_percent = std::array{15, 70, 45}[seed_ % 3];

    mix.most_players = dice_.among<std::size_t>({2, 3, 3, 4, 6});
    mix.has_perfect_links = dice_.one_in(4);
    mix.omitted_percent = dice_.among({0, 0, 50, 70});
    mix.call_odds = dice_.among<std::size_t>({1, 2, 3, 8});
    mix.turnover_odds = mix.repeats ? 20 : dice_.among<std::size_t>({0, 150, 40});
    mix.cut_odds = dice_.among<std::size_t>({0, 0, 150, 50});
    mix.loss_odds = dice_.among<std::size_t>({0, 0, 30, 8});
    mix.travel_odds = dice_.among<std::size_t>({0, 0, 0, 300, 80});
    // A travel clears away all that has leaked in the world, so only some of the rounds that look for leaks have one.
    if (mix.repeats) mix.travel_odds = seed_ % 16 == 0 ? 80 : 0;
    mix.feature_odds = dice_.among<std::size_t>({0, 200, 40});
    return mix;
}

std::string Director::draw_link() {
    std::string link;
    if (mix_.has_perfect_links) return link;
    const auto add = [&](std::string_view name, int amount, std::string_view unit) {
        if (amount != 0) link += fmt::format("{}{}={}{}", link.empty() ? "" : ",", name, amount, unit);
    };
    add("loss", dice_.among({0, 0, 5, 10, 20, 35}), "%");
    add("delay", dice_.among({0, 0, 30, 60, 150, 300}), "ms");
    add("jitter", dice_.among({0, 0, 0, 50, 150}), "ms");
    add("dup", dice_.among({0, 0, 0, 10}), "%");
    add("rate", dice_.among({0, 0, 0, 0, 0, 0, 10, 100}), "kB/s");
    return link;
}

void Director::find_destinations() {
    const Engine& engine = match_.match().engine();
    destinations_ = options_.destinations;
    for (const std::string& name : destinations_) {
        if (const Result<LevelDescription> level = load_level(engine, name); !level)
            throw std::invalid_argument(level.error());
    }
    if (!destinations_.empty()) return;

    // A level without a game mode is most likely one that is only ever added to a world.
    const std::string first = options_.level.empty() ? match_.match().world().level().source_name() : options_.level;
    destinations_.push_back(first);
    std::vector<std::string> others = list_level_files(engine);
    for (const LevelDescription& each : options_.levels) others.push_back(each.name);
    for (const std::string& name : others) {
        if (name == first) continue;
        const Result<LevelDescription> level = load_level_by_name(engine, name);
        if (level && places_game_mode(engine, *level)) destinations_.push_back(name);
    }
}

void Director::check_named_members() const {
    const Engine& engine = match_.match().engine();
    const auto has_rpc = [&](const std::string& path, bool is_to_server) {
        const Class* type = engine.find_class(path.substr(0, path.find('.')));
        return type != nullptr && std::ranges::any_of(type->info().rpcs, [&](const Rpc& rpc) {
                   return (rpc.kind == RpcKind::server) == is_to_server && names_member(path, *type, rpc.name);
               });
    };
    for (const std::string& path : options_.skipped_calls) {
        if (!has_rpc(path, true))
            throw std::invalid_argument("cannot skip " + path + ": the game has no such server RPC, request or input");
    }
    for (const std::string& path : options_.secrets) {
        const Class* type = engine.find_class(path.substr(0, path.find('.')));
        const auto is_it = [&](const Property& each) { return names_member(path, *type, each.name); };
        if (type == nullptr || (std::ranges::none_of(type->info().properties, is_it) && !has_rpc(path, false)))
            throw std::invalid_argument("the secret " + path + " is no property, client RPC or multicast of the game");
    }
}

void Director::take(const ScriptStep& step) {
    if (match_.is_over()) return;
    announce_(step);
    match_.take(step);
}

void Director::play() {
    const std::size_t starters = 2 + dice_.below(names_.size() - 1);
    for (std::size_t i = 0; i < starters; ++i) join(names_[i]);

    for (std::size_t tick = 0; tick < mix_.ticks && !match_.is_over(); ++tick) {
        if (happens(mix_.turnover_odds)) come_or_go();
        if (!destinations_.empty() && happens(mix_.travel_odds))
            take({.kind = ScriptStep::Kind::travel, .name = dice_.one_of(destinations_)});
        if (!features_.empty() && happens(mix_.feature_odds)) switch_feature();
        for (const std::string& name : names_) {
            if (const Player* player = match_.find_player(name)) take_turn(name, *player, tick);
        }
        take({.kind = ScriptStep::Kind::wait});
    }
    if (!mix_.repeats) return take({.kind = ScriptStep::Kind::compare});

    // Somebody leaves in each round, and no cut lasts into the next.
    for (const std::string& name : names_) {
        const Player* player = match_.find_player(name);
        if (player != nullptr && player->is_cut()) take({.kind = ScriptStep::Kind::restore, .player = name});
    }
    if (match_.find_player(names_[0]) != nullptr) take({.kind = ScriptStep::Kind::leave, .player = names_[0]});
    take({.kind = ScriptStep::Kind::repeat});
}

void Director::come_or_go() {
    const std::string& name = dice_.one_of(names_);
    // Fewer leave than join, since most bugs take several players.
    if (match_.find_player(name) == nullptr)
        join(name);
    else if (dice_.one_in(2))
        take({.kind = ScriptStep::Kind::leave, .player = name});
}

void Director::join(const std::string& name) {
    const bool is_bot = dice_.percent(mix_.bot_percent);
    take({.kind = ScriptStep::Kind::join, .player = name, .is_bot = is_bot, .link = draw_link()});
}

void Director::switch_feature() {
    if (match_.is_over()) return;
    const std::string& name = dice_.one_of(features_);
    const bool is_active = match_.match().game().subsystem<FeatureManager>()->state(name) == FeatureState::active;
    take({.kind = is_active ? ScriptStep::Kind::deactivate : ScriptStep::Kind::activate, .name = name});
}

void Director::take_turn(const std::string& name, const Player& player, std::size_t tick) {
    if (match_.is_over() || !player.can_play()) return;
    if (player.is_cut()) {
        if (tick >= restore_at_[name]) take({.kind = ScriptStep::Kind::restore, .player = name});
    } else if (happens(mix_.cut_odds)) {
        // The longest outlasts the time that the server gives a player to return.
        restore_at_[name] = tick + match_.ticks_in(Seconds(dice_.among({0.0, 0.0, 0.5, 2.0, 6.0})));
        take({.kind = ScriptStep::Kind::cut, .player = name});
    } else if (happens(mix_.loss_odds)) {
        const auto kind = dice_.one_in(3) ? ScriptStep::Kind::lose_to_server : ScriptStep::Kind::lose_to_client;
        take({.kind = kind, .player = name, .count = dice_.among<std::size_t>({1, 1, 2, 5, 12})});
    }
    if (player.is_bot() || !happens(mix_.call_odds)) return;
    // Some calls reach the server in one tick.
    for (int count = dice_.among({1, 1, 1, 1, 2, 3}); count > 0 && !match_.is_over() && player.can_play(); --count)
        make_call(name, player);
}

bool Director::may_call(const Object& object, const Rpc& rpc) const {
    const Actor* actor = actor_around(object);
    if (rpc.kind != RpcKind::server || (!rpc.open_to_all && (actor == nullptr || !actor->is_locally_owned())))
        return false;
    if (const auto omitted = is_omitted_.find(rpc.name); omitted != is_omitted_.end() && omitted->second) return false;
    return std::ranges::none_of(options_.skipped_calls,
                                [&](const std::string& each) { return names_member(each, object.type(), rpc.name); });
}

void Director::make_call(const std::string& name, const Player& player) {
    // The call is drawn ahead of its object, so that a hundred doors do not drown out the one shop.
    struct Choice {
        const Rpc* rpc = nullptr;
        std::vector<const ObjectNames::Entry*> targets;
    };
    std::vector<Choice> choices;
    const ObjectNames names = match_.names_for(player);
    for (const ObjectNames::Entry& each : names.held()) {
        for (const Rpc& rpc : each.object->type().info().rpcs) {
            if (!may_call(*each.object, rpc)) continue;
            const auto known = std::ranges::find(choices, &rpc, &Choice::rpc);
            (known != choices.end() ? *known : choices.emplace_back(Choice{&rpc, {}})).targets.push_back(&each);
        }
    }
    if (choices.empty()) return;
    if (!has_chosen_omissions_ && player.client().game().has_first_view()) {
        has_chosen_omissions_ = true;
        for (const Choice& each : choices) is_omitted_[each.rpc->name] = dice_.percent(mix_.omitted_percent);
        is_omitted_[dice_.one_of(choices).rpc->name] = false;
    }
    if (!has_chosen_omissions_ && mix_.omitted_percent > 0) return;
    // Of two, it takes the one that has been made less. So a call on a rare or short-lived object is not missed.
    const auto times_made = [&](const Choice* each) -> std::size_t& { return times_made_[each->rpc->name]; };
    const Choice* first = &dice_.one_of(choices);
    const Choice* second = &dice_.one_of(choices);
    const Choice& choice = times_made(second) < times_made(first) ? *second : *first;
    ++times_made(&choice);
    const ObjectNames::Entry& target = *dice_.one_of(choice.targets);
    const Class& type = target.object->type();
    const bool is_input = carries_input(type, *choice.rpc);
    // An input is held for a while, or its actor would get nowhere.
    if (is_input && !dice_.one_in(3)) return;

    const ValueType& value_type = is_input ? *type.info().input->value_type : *choice.rpc->type;
    // A bug most often takes one edge case among arguments that are otherwise good.
    const int edge_percent = dice_.percent(mix_.wild_percent) ? dice_.among({15, 50, 50}) : 0;
    std::optional<Term> drawn = draw_arguments(value_type, *target.object, names, edge_percent, dice_);
    if (!drawn) return;
    take({.kind = is_input ? ScriptStep::Kind::input : ScriptStep::Kind::call,
          .player = name,
          .name = choice.rpc->name,
          .target = target.label,
          .arguments = is_input ? Term{.items = {std::move(*drawn)}} : std::move(*drawn)});
}

}  // namespace sheaf::detail::simulation
