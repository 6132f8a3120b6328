#include "game/director.hpp"

#include "game/joint_actions.hpp"
#include "game/level_actions.hpp"
#include "game/motion.hpp"
#include "game/motion_actions.hpp"
#include "game/object_actions.hpp"
#include "game/value_actions.hpp"

#include <algorithm>
#include <iterator>

namespace sim {
namespace {

/// Bounds the recursion: a reaction can trigger callbacks, which trigger more reactions.
constexpr int most_reactions_a_tick = 8;
constexpr int deepest_reaction = 3;

}  // namespace

Director::Director(sheaf::GameInstance& game, std::uint64_t seed, const Mix& mix, Tally& tally, Powers powers)
    : stage_(game, seed, mix, tally), powers_(std::move(powers)) {
    stage_.witness.react = [this](Piece& piece, Hook hook) { react(&piece, hook); };
    stage_.witness.greet = [this](Piece& controller) { greet(controller); };
    stage_.witness.serve = [this](Piece& target, std::vector<Id>& changed) { serve(target, changed); };
    const auto on_signal = [this](auto& /*subject*/) { react(nullptr, Hook::other); };
    subscriptions_.push_back(game.logged_in.subscribe([this](sheaf::Connection& player) { welcome(player); }));
    subscriptions_.push_back(game.logging_out.subscribe(on_signal));
    subscriptions_.push_back(game.world_opened.subscribe(on_signal));
    subscriptions_.push_back(game.world_closing.subscribe(on_signal));
    subscriptions_.push_back(game.entered_world.subscribe(on_signal));
    turns_ = game.set_repeating_timer(sheaf::Seconds(1e-3), [this] {
        if (is_playing) take_turn();
    });
}

Director::~Director() {
    turns_.cancel();
    stage_.witness.react = nullptr;
    stage_.witness.greet = nullptr;
    stage_.witness.serve = nullptr;
}

void Director::take_turn() {
    reactions_left_ = most_reactions_a_tick;
    ++depth_;
    stage_.witness.listener->note_moment();
    if (populated_ != &stage_.world()) populate();
    if (pulse_) add_wrapping(pulse_->open);
    stir_crowd();
    if (stage_.mix.is_tour) lead_tour();
    for (Glider* glider : stage_.world().actors<Glider>()) glider->fly();
    for (int count = stage_.dice.between(0, stage_.mix.actions_per_tick); count > 0; --count)
        act(stage_.mix.any_action(stage_.dice));
    // An owner that ends with this tick takes its groups along.
    stage_.witness.listener->note_moment();
    --depth_;
}

void Director::populate() {
    const Mix& mix = stage_.mix;
    populated_ = stage_.world();
    if (stage_.world().is_restored()) stage_.tally.add(Event::worlds_restored);
    turns_in_world_ = 0;
    crowd_.clear();
    if (mix.is_tour) std::ranges::copy(stage_.world().actors<Drone>(), std::back_inserter(crowd_));
    // A world that comes from a save has its pulse and its crowd.
    pulse_ = stage_.world().find_actor<Pulse>();
    for (Drone* drone : mix.save_odds > 0 ? stage_.world().actors<Drone>() : std::vector<Drone*>()) {
        if (drone != pulse_.get() && !drone->is_placed() && crowd_.size() < mix.crowd) crowd_.emplace_back(drone);
    }
    if (mix.has_pulse && !pulse_) pulse_ = stage_.world().spawn<Pulse>();
    while (crowd_.size() < mix.crowd) {
        crowd_.emplace_back(actions::spawn_drone(stage_, mix.crowd_class));
        if (mix.crowd_has_radius) crowd_.back()->set_relevance(sheaf::Relevance::within(80));
    }
    for (std::size_t count = stage_.dice.below(mix.most_actors); count > 0; --count) actions::spawn(stage_);
}

void Director::stir_crowd() {
    for (const sheaf::Ref<sheaf::Actor>& member : crowd_) {
        auto* drone = sheaf::cast<Drone>(member.get());
        if (drone == nullptr || !stage_.dice.percent(stage_.mix.crowd_percent)) continue;
        actions::move(stage_, *drone);
        if (stage_.dice.one_in(6)) actions::write(stage_, *drone);
        stage_.tally.add(Event::crowd_writes);
    }
}

void Director::lead_tour() {
    if (++turns_in_world_ == 8) travel();
    for (const sheaf::Ref<sheaf::Actor>& member : crowd_) {
        if (member && turns_in_world_ == 6) member->set_relevance(sheaf::Relevance::owner_only());
    }
}

void Director::welcome(sheaf::Connection& player) {
    if (!stage_.dice.one_in(3)) player.join_group(stage_.any_group());
    if (stage_.mix.game_mode.empty() && !stage_.dice.one_in(4)) player.set_view_target(stage_.any_actor());
    if (Piece* piece = stage_.any_piece_with_cargo()) greet(*piece);
    react(nullptr, Hook::other);
}

void Director::greet(Piece& piece) {
    if (!greets_players || stage_.dice.one_in(2) || !piece.object().is_replicated()) return;
    actions::call_clients(stage_, piece, nullptr);
    stage_.tally.add(Event::calls_from_logins);
}

void Director::react(Piece* piece, Hook hook) {
    Dice& dice = stage_.dice;
    if (!is_playing || reactions_left_ == 0 || depth_ >= deepest_reaction || !dice.percent(stage_.mix.reaction_percent))
        return;
    if (piece != nullptr && !piece->object().is_replicated()) return;
    --reactions_left_;
    stage_.tally.add(Event::server_reactions);
    Listener& listener = *stage_.witness.listener;
    if (depth_++ == 0) listener.about_to_react(hook);
    if (stage_.mix.tries_forbidden && dice.one_in(4)) {
        try_forbidden(stage_, powers_.tick_server);
    } else if (piece != nullptr && (hook == Hook::freed || dice.one_in(3))) {
        // As an object is freed, its world may be gone, so no reaction may follow from this one.
        const int depth = std::exchange(depth_, hook == Hook::freed ? deepest_reaction : depth_);
        if (dice.one_in(2)) actions::write(stage_, *piece);
        if (!dice.one_in(4)) actions::call_clients(stage_, *piece, nullptr);
        depth_ = depth;
    } else {
        if (piece != nullptr) stage_.favourite = sheaf::cast<sheaf::Actor>(&piece->root().object());
        for (int count = dice.between(1, 3); count > 0; --count) {
            const Action action = stage_.mix.any_action(dice);
            if (action != Action::switch_feature && action != Action::flood) act(action);
        }
        listener.note_moment();
    }
    --depth_;
}

void Director::serve(Piece& target, std::vector<Id>& changed) {
    if (!is_playing) return;
    Dice& dice = stage_.dice;
    ++depth_;
    for (int count = dice.among({0, 1, 1, 3}); count > 0; --count) {
        if (Piece* piece = stage_.any_piece()) changed.push_back(actions::change_surely(stage_, *piece));
    }
    // The handler may go on to hide, move or destroy its own object.
    stage_.favourite = sheaf::cast<sheaf::Actor>(&target.root().object());
    const Action action = dice.one_in(3) ? stage_.mix.any_action(dice) : Action::count;
    if (action == Action::move_part && target.outer_piece() != nullptr)
        actions::move_part(stage_, target);
    else if (action != Action::switch_feature && action != Action::flood)
        act(action);
    stage_.witness.listener->note_moment();
    --depth_;
}

void Director::travel() {
    const std::size_t level = stage_.mix.is_tour ? 2 : stage_.dice.one_in(4) ? 1 : stage_.mix.has_survivors ? 3 : 0;
    stage_.game.travel(game_levels(stage_.mix.game_mode).at(level));
    stage_.tally.add(Event::travels);
}

void Director::act(Action action) {
    const auto with = [this]<class T>(T* subject, void (*deed)(Stage&, T&)) {
        if (subject != nullptr) deed(stage_, *subject);
    };
    if (action >= Action::move) stage_.witness.listener->note_moment();
    switch (action) {
        case Action::spawn: return actions::spawn(stage_);
        case Action::spawn_burst:
            if (stage_.world().actors().size() > 40) return;
            for (int count = stage_.dice.between(10, 40); count > 0; --count) actions::spawn_drone(stage_, 1);
            return stage_.tally.add(Event::spawn_bursts);
        case Action::write: return with(stage_.any_piece(), actions::write);
        case Action::edit_container: return with(stage_.any_piece_with_cargo(), actions::edit_container);
        case Action::refer: return with(stage_.any_piece_with_cargo(), actions::refer);
        case Action::write_large: return with(stage_.any_piece_with_cargo(), actions::write_large);
        case Action::add_part: return with(stage_.any_actor(), actions::add_part);
        case Action::call:
            if (Piece* piece = stage_.any_piece_with_cargo())
                actions::call_clients(stage_, *piece, stage_.dice.one_in(3) ? stage_.any_target() : nullptr);
            return;
        case Action::flood: return with(stage_.any_piece_with_cargo(), actions::flood);
        case Action::travel: return travel();
        case Action::send_together: return actions::send_together(stage_);
        case Action::move: return with(stage_.any_actor(), actions::move);
        case Action::change_visibility: return with(stage_.any_part(), actions::change_visibility);
        case Action::change_owner: return with(stage_.any_actor(), actions::change_owner);
        case Action::change_group: return with(stage_.any_actor(), actions::change_group);
        case Action::change_relevance: return with(stage_.any_actor(), actions::change_relevance);
        case Action::move_part: return with(actions::any_movable(stage_), actions::move_part);
        case Action::possess: return actions::possess(stage_);
        case Action::remove_part: return with(stage_.any_part(), actions::remove_part);
        case Action::destroy: return with(stage_.any_actor(), actions::destroy);
        case Action::switch_feature: return actions::switch_feature(stage_);
        case Action::kick:
            if (sheaf::Connection* player = stage_.any_connection();
                player != nullptr && !player->is_local() && stage_.game.connections().size() > 1)
                powers_.kick(*player);
            return;
        case Action::add_level: return actions::add_level(stage_);
        case Action::remove_level: return actions::remove_level(stage_);
        case Action::move_actor: return with(stage_.any_actor(), actions::move_actor);
        case Action::change_motion: return actions::change_motion(stage_);
        case Action::count: return;
    }
}

}  // namespace sim
