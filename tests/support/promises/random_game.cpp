#include "promises/random_game.hpp"

namespace promises {

sheaf::LevelDescription RandomGame::level() {
    const auto furnish = [](sheaf::Actor& actor) {
        static_cast<Rover&>(actor).list.assign({"from", "the", "file"});
        static_cast<Rover&>(actor).secret = 5;
    };
    return {.name = "field",
            .package = "promises",
            .actors = {{"A", "Rover", furnish}, {"B", "Rover"}, {"C", "SlowRover"}}};
}

sheaf::Vec3 RandomGame::anywhere() {
    return {below(200), below(200), 0};
}

sheaf::Object* RandomGame::any_object(const sheaf::World& world) {
    sheaf::Object* object = any_of(world.actors());
    while (object != nullptr && !object->inners().empty() && one_in(2)) object = any_of(object->inners());
    return object;
}

template <class T>
void RandomGame::write_to(T& object) {
    const auto any_index = [&] { return static_cast<std::size_t>(below(object.list.size())); };
    switch (below(10)) {
        case 0: object.open += below(7) - 3; break;
        case 1: object.open = one_in(2) ? 0 : below(1'000'000); break;
        case 2: object.secret = below(300); break;
        case 3: object.gossip = std::string(static_cast<std::size_t>(below(one_in(8) ? 6000 : 20)), 'g'); break;
        case 4: object.target = Ref(any_object(*object.world())); break;
        case 5:
            object.list.insert(static_cast<std::size_t>(below(object.list.size() + 1)), std::to_string(below(100)));
            break;
        case 6:
            if (!object.list.empty()) object.list.erase(any_index());
            break;
        case 7:
            if (!object.list.empty()) object.list.set(any_index(), std::to_string(below(100)));
            break;
        case 8: object.plans.set(below(6), below(3)); break;
        default: object.plans.erase(below(6));
    }
}

void RandomGame::change_values(Rover& rover) {
    Gearbox* box = one_in(2) ? any_of(rover.components<Gearbox>()) : nullptr;
    Gear* gear = box != nullptr && one_in(2) ? any_of(box->subsystems()) : nullptr;
    if (gear != nullptr)
        write_to(*gear);
    else if (box != nullptr)
        write_to(*box);
    else
        write_to(rover);
}

void RandomGame::change_parts(Rover& rover) {
    Gearbox* box = any_of(rover.components<Gearbox>());
    const int choice = below(6);
    if (box == nullptr || choice == 0) {
        rover.add_component<Gearbox>();
    } else if (choice == 1) {
        box->destroy();
    } else if (choice == 2) {
        // Calls go through the built-in box, so all must see that one.
        if (box == rover.built_in) return;
        box->visibility = static_cast<sheaf::Visibility>(below(4));
        rover.set_subobject_visibility(*box, box->visibility);
    } else {
        if (choice != 3) box->remove_subsystem<Cog>();
        if (choice != 4) box->add_subsystem<Cog>();
    }
}

void RandomGame::change_interest(Rover& rover) {
    const std::vector<sheaf::Connection*> connections = rover.game_instance()->connections();
    sheaf::Connection* connection = any_of(connections);
    // Only older actors lead and own, so there is no cycle.
    std::vector<Rover*> older = rover.world()->actors<Rover>();
    older.erase(std::ranges::find(older, &rover), older.end());
    switch (below(9)) {
        case 0: rover.set_owning_connection(one_in(3) ? nullptr : connection); break;
        case 1: rover.set_owner(any_of(older)); break;
        case 2: rover.set_group(any_group()); break;
        case 3:
            if (connection != nullptr) connection->join_group(any_group());
            break;
        case 4:
            if (connection != nullptr) connection->leave_group(any_group());
            break;
        case 5:
            if (connection != nullptr) connection->set_view_target(&rover);
            break;
        case 6:
            if (!older.empty()) rover.tie_relevance_to(*any_of(older));
            break;
        default: {
            using sheaf::Relevance;
            const std::array rules{Relevance::always(),    Relevance::always(), Relevance::within(80),
                                   Relevance::within(130), Relevance::group(),  Relevance::owner_only(),
                                   Relevance::with_owner()};
            rover.set_relevance(rules.at(static_cast<std::size_t>(below(rules.size()))));
        }
    }
}

void RandomGame::make_call(Rover& rover) {
    const bool has_box = rover.built_in && !rover.built_in->is_destroying();
    Gear* gear = has_box && one_in(2) ? any_of(rover.built_in->subsystems()) : nullptr;
    const int number = rover.calls_made + 1;
    const sheaf::CallResult result =
        gear != nullptr ? gear->call<&Gear::count>(number, stamp_) : rover.call<&Rover::count>(number, stamp_);
    if (result == sheaf::CallResult::queued) rover.calls_made = number;
}

void RandomGame::play(sheaf::GameInstance& game) {
    sheaf::World& world = *game.current_world();
    ++stamp_;
    if (one_in(250)) game.travel(level());
    if (one_in(20)) game.subsystem<Postbox>()->target = Ref(any_object(world));
    // Calls come before the tick's changes of relevance, so that all who get this tick's state are owed them.
    while (one_in(3)) {
        Rover* rover = any_of(world.actors<Rover>());
        if (rover == nullptr) break;
        make_call(*rover);
        rover->stamp = stamp_;
    }
    for (int actions = below(7); actions > 0; --actions) {
        Rover* rover = any_of(world.actors<Rover>());
        const int choice = below(34);
        if (rover == nullptr || (choice < 3 && world.actors().size() < 10)) {
            rover = one_in(4) ? &world.spawn<SlowRover>() : &world.spawn<Rover>();
            rover->location = anywhere();
        } else if (choice < 4) {
            rover->destroy();
        } else if (choice < 9) {
            change_parts(*rover);
        } else if (choice < 16) {
            change_interest(*rover);
            continue;
        } else if (choice < 21) {
            rover->location =
                one_in(3) ? anywhere() : *rover->location + sheaf::Vec3(below(21) - 10, below(21) - 10, 0);
        } else {
            change_values(*rover);
            if (one_in(2)) continue;
        }
        rover->stamp = stamp_;
    }
}

}  // namespace promises
