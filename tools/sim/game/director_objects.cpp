// Objects that come and go, and who sees them.

#include "game/director.hpp"

#include <sheaf/core/feature/feature_manager.hpp>

#include <algorithm>

namespace sim {

using sheaf::Relevance;

void Director::populate() {
    populated_ = world_;
    if (mix_.has_pulse) pulse_ = world_->spawn<Pulse>();
    crowd_.clear();
    while (crowd_.size() < mix_.crowd) {
        crowd_.emplace_back(spawn_drone(mix_.crowd_class));
        if (mix_.crowd_has_radius) crowd_.back()->set_relevance(Relevance::within(80));
    }
    for (std::size_t count = dice_.below(mix_.most_actors); count > 0; --count) spawn();
}

sheaf::Actor& Director::spawn_drone(int kind) {
    Drone& drone = kind == 0   ? world_->spawn<Drone>()
                   : kind == 1 ? static_cast<Drone&>(world_->spawn<Scout>())
                               : world_->spawn<SlowDrone>();
    drone.location = anywhere();
    write(drone);
    tally_.add(Event::spawns);
    return drone;
}

void Director::spawn() {
    if (world_->actors<Rover>().size() >= mix_.most_actors + 2) return;
    const std::size_t kind = dice_.below(8);
    Rover& rover = kind < 4   ? world_->spawn<Rover>()
                   : kind < 7 ? static_cast<Rover&>(world_->spawn<GearedRover>())
                              : world_->spawn<SlowRover>();
    favourite_ = rover;
    if (!dice_.one_in(4)) rover.location = anywhere();
    for (std::size_t count = dice_.below(4); count > 0; --count) write(rover);
    if (dice_.percent(mix_.hidden_percent)) change_owner(rover);
    if (dice_.percent(mix_.hidden_percent)) change_relevance(rover);
    if (dice_.percent(mix_.hidden_percent)) rover.set_group(any_group());
    tally_.add(Event::spawns);
}

void Director::destroy(sheaf::Actor& actor) {
    witness_->listener->about_to_remove(Piece::of(&actor));
    actor.destroy();
    tally_.add(Event::destroys);
}

void Director::add_part() {
    auto* rover = sheaf::cast<Rover>(any_actor());
    if (rover == nullptr) return;
    const std::vector<Gearbox*> boxes = rover->components<Gearbox>();
    if (boxes.empty() || (boxes.size() < 3 && dice_.one_in(2))) {
        auto& box = rover->add_component<Gearbox>();
        if (dice_.percent(mix_.hidden_percent)) change_visibility(box);
        tally_.add(Event::components_added);
    } else {
        dice_.any_of(boxes)->add_subsystem<Cog>();
        tally_.add(Event::subsystems_added);
    }
}

void Director::remove_part(Gearbox& box) {
    witness_->listener->about_to_remove(&box);
    if (dice_.one_in(3)) {
        box.destroy();
        return tally_.add(Event::components_removed);
    }
    if (box.remove_subsystem<Cog>()) tally_.add(Event::subsystems_removed);
    if (dice_.one_in(2)) box.add_subsystem<Cog>();
}

void Director::switch_feature() {
    sheaf::FeatureManager& features = *game_->subsystem<sheaf::FeatureManager>();
    const char* const name = dice_.one_in(2) ? "turbo" : "spares";
    witness_->listener->about_to_remove(nullptr);
    const std::vector<std::string> active = features.active_features();
    (std::ranges::count(active, name) > 0 ? features.deactivate(name) : features.activate(name)).value();
    tally_.add(Event::feature_switches);
}

void Director::change_owner(sheaf::Actor& actor) {
    if (dice_.one_in(3))
        actor.set_owner(any_older_than(actor));
    else
        actor.set_owning_connection(dice_.one_in(4) ? nullptr : any_connection());
    // A value that only the new audience may see shows at once whether the old one is still sent it.
    if (dice_.one_in(2)) write(*Piece::of(&actor));
    tally_.add(Event::ownership_changes);
}

void Director::change_group(sheaf::Actor& actor) {
    sheaf::Connection* player = any_connection();
    if (player == nullptr || dice_.one_in(3))
        actor.set_group(dice_.one_in(5) ? "" : any_group());
    else if (dice_.one_in(3))
        player->leave_group(any_group());
    else
        player->join_group(any_group());
    tally_.add(Event::group_changes);
}

void Director::change_relevance(sheaf::Actor& actor) {
    Piece& piece = *Piece::of(&actor);
    const std::size_t choice = dice_.below(6);
    if (choice == 0) {
        if (sheaf::Connection* player = any_connection()) player->set_view_target(dice_.one_in(8) ? nullptr : &actor);
    } else if (sheaf::Actor* leader = choice == 1 ? any_older_than(actor) : nullptr) {
        actor.tie_relevance_to(*leader);
        piece.leader = leader;
    } else {
        piece.invited = static_cast<Clients>(dice_.bits());
        actor.set_relevance(
            dice_.among({Relevance::always(), Relevance::always(), Relevance::within(80), Relevance::within(130),
                         Relevance::group(), Relevance::owner_only(), Relevance::with_owner(), Relevance::custom()}));
    }
    if (dice_.one_in(2)) write(piece);
    tally_.add(Event::relevance_changes);
}

void Director::change_visibility(Gearbox& box) {
    using enum sheaf::Visibility;
    Gear* gear = dice_.one_in(3) ? dice_.any_of(box.subsystems()) : nullptr;
    Piece& piece = gear != nullptr ? static_cast<Piece&>(*gear) : box;
    const auto [visibility, conditions] = dice_.among<std::pair<sheaf::Visibility, Conditions>>(
        {{everyone, 0}, {owner_only, if_owner}, {skip_owner, unless_owner}, {group_only, if_in_group}});
    box.actor().set_subobject_visibility(piece.object(), visibility);
    piece.own_conditions = conditions;
    if (dice_.one_in(2)) write(piece);
    tally_.add(Event::visibility_changes);
}

}  // namespace sim
