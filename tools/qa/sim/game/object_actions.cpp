#include "game/object_actions.hpp"

#include "game/level_actions.hpp"
#include "game/rules.hpp"
#include "game/value_actions.hpp"

#include <sheaf/core/feature/feature_manager.hpp>

#include <algorithm>

namespace sim::actions {
namespace {

using sheaf::Relevance;

/// A controller may later own any pawn. It therefore gets no owner or leader, which could form a cycle.
bool may_follow(const sheaf::Actor& actor) {
    return !actor.is_a<Captain>();
}

Piece& add_item(Stage& stage, sheaf::Object& outer) {
    auto& item = outer.create_subobject<Item>();
    if (item.is_replicated()) item.hear({Hook::began});
    stage.tally.add(Event::plain_objects_added);
    return item;
}

Rover& spawn_rover(Stage& stage) {
    Dice& dice = stage.dice;
    sheaf::Level& level = level_for_spawn(stage);
    if (stage.mix.has_survivors && dice.one_in(3)) return level.spawn<Nomad>();
    if (sheaf::Connection* player = stage.mix.save_odds > 0 && dice.one_in(5) ? stage.any_connection() : nullptr)
        return level.spawn<Pet>([&](Pet& pet) { pet.set_owning_connection(player); });
    if (stage.mix.has_motion && dice.one_in(2)) {
        stage.tally.add(Event::actors_paced_by_distance);
        return level.spawn<Comet>();
    }
    const std::size_t kind = dice.below(8);
    if (kind < 4) return level.spawn<Rover>();
    return kind < 7 ? static_cast<Rover&>(level.spawn<GearedRover>()) : level.spawn<SlowRover>();
}

void set_named_group(Stage& stage, sheaf::Actor& actor) {
    const char* const kind = stage.dice.one_in(2) ? "party" : "guild";
    actor.set_group(kind, stage.dice.one_in(5) ? "" : stage.any_group());
    stage.tally.add(Event::named_group_changes);
}

void combine_rules(Stage& stage, sheaf::Actor& actor, Piece& piece) {
    const auto& [relevance, terms] = combined_rules()[stage.dice.below(combined_rules().size())];
    piece.terms = terms;
    actor.set_relevance(relevance);
    stage.tally.add(Event::combined_rules);
}

}  // namespace

sheaf::Actor& spawn_drone(Stage& stage, int kind) {
    sheaf::Level& level = level_for_spawn(stage);
    Drone& drone = kind == 0   ? level.spawn<Drone>()
                   : kind == 1 ? static_cast<Drone&>(level.spawn<Scout>())
                               : level.spawn<SlowDrone>();
    drone.location = stage.anywhere();
    write(stage, drone);
    stage.tally.add(Event::spawns);
    return drone;
}

void spawn(Stage& stage) {
    Dice& dice = stage.dice;
    sheaf::World& world = stage.world();
    if (world.actors<Rover>().size() >= stage.mix.most_actors + 2) return;
    Rover& rover = spawn_rover(stage);
    if (!rover.is_replicated()) return;
    stage.favourite = rover;
    if (!dice.one_in(4)) rover.location = stage.anywhere();
    for (std::size_t count = dice.below(4); count > 0; --count) write(stage, rover);
    stage.witness.listener->note_moment();
    if (dice.percent(stage.mix.hidden_percent)) change_owner(stage, rover);
    if (dice.percent(stage.mix.hidden_percent)) change_relevance(stage, rover);
    if (dice.percent(stage.mix.hidden_percent)) rover.set_group(stage.any_group());
    for (int count = stage.mix.has_named_groups ? dice.between(0, 3) : 0; count > 0; --count)
        set_named_group(stage, rover);
    stage.tally.add(Event::spawns);
}

void destroy(Stage& stage, sheaf::Actor& actor) {
    actor.destroy();
    stage.tally.add(Event::destroys);
}

void add_part(Stage& stage, sheaf::Actor& actor) {
    Dice& dice = stage.dice;
    if (!Piece::of(&actor)->has_cargo()) return;
    const std::vector<Gearbox*> boxes = actor.components<Gearbox>();
    Piece* part = nullptr;
    if (dice.one_in(3)) {
        sheaf::Object* outer =
            boxes.empty() || dice.one_in(2) ? static_cast<sheaf::Object*>(&actor) : dice.any_of(boxes);
        if (outer->inners<Item>().size() < 2) part = &add_item(stage, *outer);
    } else if (boxes.empty() || (boxes.size() < 3 && dice.one_in(2))) {
        part = &actor.add_component<Gearbox>();
        stage.tally.add(Event::components_added);
    } else {
        dice.any_of(boxes)->add_subsystem<Cog>();
        stage.tally.add(Event::subsystems_added);
    }
    if (part == nullptr || !part->object().is_replicated() || !dice.percent(stage.mix.hidden_percent)) return;
    // A reaction to its begin may have moved it into a subsystem.
    if (part->object().find_outer<sheaf::Actor>() == nullptr) return;
    stage.witness.listener->note_moment();
    change_visibility(stage, *part);
}

void remove_part(Stage& stage, Piece& part) {
    Dice& dice = stage.dice;
    sheaf::Object& object = part.object();
    sheaf::Object& outer = *object.outer();
    if (auto* box = sheaf::cast<Gearbox>(&object); box != nullptr && dice.one_in(2)) {
        sheaf::Actor& actor = box->actor();
        part.note_removal();
        if (dice.one_in(2))
            box->destroy();
        else
            actor.remove_component(*box);
        stage.tally.add(Event::components_removed);
        if (dice.one_in(2)) actor.add_component<Gearbox>();
    } else if (!object.is_a<Item>()) {
        auto& manager = static_cast<Gearbox&>(box != nullptr ? object : outer);
        if (manager.remove_subsystem<Cog>()) stage.tally.add(Event::subsystems_removed);
        if (dice.one_in(2)) manager.add_subsystem<Cog>();
    } else if (!object.is_destroying()) {
        part.note_removal();
        object.destroy();
        part.hear({Hook::ended});
        stage.tally.add(Event::plain_objects_removed);
        if (dice.one_in(2)) add_item(stage, outer);
    }
}

void switch_feature(Stage& stage) {
    sheaf::FeatureManager& features = *stage.game.subsystem<sheaf::FeatureManager>();
    const char* const name = stage.dice.one_in(2) ? "turbo" : "spares";
    const std::vector<std::string> active = features.active_features();
    (std::ranges::count(active, name) > 0 ? features.deactivate(name) : features.activate(name)).value();
    stage.tally.add(Event::feature_switches);
}

void change_owner(Stage& stage, sheaf::Actor& actor) {
    if (stage.dice.one_in(3) && may_follow(actor))
        actor.set_owner(stage.any_older_than(actor));
    else
        actor.set_owning_connection(stage.dice.one_in(4) ? nullptr : stage.any_connection());
    // Writes a value that only the new audience may see, which reveals at once if the old audience still gets it.
    if (stage.dice.one_in(2)) write(stage, *Piece::of(&actor));
    stage.tally.add(Event::ownership_changes);
}

void change_group(Stage& stage, sheaf::Actor& actor) {
    sheaf::Connection* player = stage.any_connection();
    if (stage.mix.has_named_groups && stage.dice.one_in(3))
        set_named_group(stage, actor);
    else if (player == nullptr || stage.dice.one_in(3))
        actor.set_group(stage.dice.one_in(5) ? "" : stage.any_group());
    else if (stage.dice.one_in(3))
        player->leave_group(stage.any_group());
    else
        player->join_group(stage.any_group());
    stage.tally.add(Event::group_changes);
}

/// It leaves the player with at most one added target.
void change_view_targets(Dice& dice, sheaf::Connection& player, sheaf::Actor& actor) {
    const std::size_t choice = dice.below(8);
    if (choice < 4) return player.set_view_target(choice == 0 ? nullptr : &actor);
    sheaf::Actor* const first = player.view_target();
    for (sheaf::Actor* each : player.view_targets()) player.remove_view_target(*each);
    player.set_view_target(first);
    if (choice > 4) player.add_view_target(actor);
}

void change_relevance(Stage& stage, sheaf::Actor& actor) {
    Dice& dice = stage.dice;
    Piece& piece = *Piece::of(&actor);
    const std::size_t choice = dice.below(6);
    if (choice == 0) {
        if (sheaf::Connection* player = stage.any_connection()) change_view_targets(dice, *player, actor);
    } else if (sheaf::Actor* leader = choice == 1 && may_follow(actor) ? stage.any_older_than(actor) : nullptr) {
        piece.leader = leader;
        actor.tie_relevance_to(*leader);
    } else if (stage.mix.has_named_groups && dice.one_in(2)) {
        piece.invited = static_cast<Clients>(dice.bits());
        combine_rules(stage, actor, piece);
    } else {
        piece.invited = static_cast<Clients>(dice.bits());
        actor.set_relevance(
            dice.among({Relevance::always(), Relevance::always(), Relevance::within(80), Relevance::within(130),
                        Relevance::group(), Relevance::owner_only(), Relevance::with_owner(), Relevance::custom()}));
    }
    if (dice.one_in(2)) write(stage, piece);
    stage.tally.add(Event::relevance_changes);
}

void change_visibility(Stage& stage, Piece& part) {
    using enum sheaf::Visibility;
    using sheaf::GroupOnly;
    const auto set = [&](const auto& choice) {
        part.own_conditions = choice.second;
        part.object().find_outer<sheaf::Actor>()->set_subobject_visibility(part.object(), choice.first);
    };
    if (stage.mix.has_named_groups && stage.dice.one_in(2)) {
        set(stage.dice.among<std::pair<GroupOnly, Conditions>>({{GroupOnly("party"), if_in_party},
                                                                {GroupOnly("guild"), if_in_guild},
                                                                {GroupOnly("guild").and_owner(), if_in_guild_or_owner},
                                                                {GroupOnly().and_owner(), if_in_group_or_owner}}));
    } else {
        set(stage.dice.among<std::pair<sheaf::Visibility, Conditions>>(
            {{everyone, 0}, {owner_only, if_owner}, {skip_owner, unless_owner}, {group_only, if_in_group}}));
    }
    if (stage.dice.one_in(2)) write(stage, part);
    stage.tally.add(Event::visibility_changes);
}

void possess(Stage& stage) {
    auto* mode = stage.world().find_actor<Stroll>();
    sheaf::PlayerController* controller = mode != nullptr ? stage.dice.any_of(mode->controllers()) : nullptr;
    if (controller == nullptr) return;
    Walker* pawn = stage.dice.one_in(2) ? stage.dice.any_of(stage.world().actors<Walker>()) : nullptr;
    if (pawn != nullptr)
        controller->possess(*pawn);
    else if (stage.dice.one_in(3))
        controller->unpossess();
    else if (stage.world().actors<Walker>().size() < 8)
        mode->restart_player(*controller);
    stage.tally.add(Event::possessions);
}

}  // namespace sim::actions
