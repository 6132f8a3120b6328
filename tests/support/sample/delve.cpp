#include "delve.hpp"

#include <algorithm>
#include <array>

namespace sample {
namespace {

using sheaf::Level;
using sheaf::Relevance;

const std::array<std::string, 3> groups{"red", "blue", ""};

Level& level_of(const sheaf::Actor& actor) {
    return *sheaf::cast<Level>(actor.outer());
}

bool admits(const Level& level, const sheaf::Connection& player) {
    return level.group().empty() || player.is_in_group(level.group());
}

bool is_seen_by(const Thing& thing, const sheaf::Connection& player) {
    return admits(level_of(thing), player) &&
           (thing.relevance() == Relevance::always() || thing.owning_connection() == &player);
}

/// A dump lists only what has a channel, so this looks at the rest.
void check_level(const Level& level, const MatchClient& client) {
    const Level* copy = client.world().find_level(level.name());
    REQUIRE((copy != nullptr) == admits(level, client.connection()));
    if (copy == nullptr) return;
    for (const char* name : {"Chest", "Lever", "Drill", "Bard", "Bar", "Door", "Gate", "Pump"})
        REQUIRE((copy->find_placed(name) != nullptr) == (level.find_placed(name) != nullptr));
    for (const Thing* thing : level.inners<Thing>()) {
        CAPTURE(thing->path());
        if (!is_seen_by(*thing, client.connection())) continue;
        const Thing& held = copy_of(client, *thing);
        REQUIRE(held.components<Part>().size() == thing->components<Part>().size());
        const Thing* target = sheaf::cast<Thing>(thing->target.get().get());
        if (target != nullptr && is_seen_by(*target, client.connection()))
            REQUIRE(held.target.get().get() == client.find(*target));
    }
}

}  // namespace

SHEAF_MODULE(travellers, module) {
    module.add<Traveller>();
}

sheaf::testing::MatchOptions delving() {
    const auto fill = [](sheaf::Actor& chest) { static_cast<Thing&>(chest).x = 5; };
    const auto aim = [](sheaf::Actor& lever) {
        static_cast<Thing&>(lever).target = Ref<sheaf::Object>(level_of(lever).find_placed("Chest"));
    };
    return {.modules = {game_module(), travellers_module()},
            .levels = {
                yard(),
                {.name = "cave", .actors = {{"Chest", "Thing", fill}, {"Lever", "Thing", aim}, {"Drill", "Machine"}}},
                {.name = "inn", .actors = {{"Bard", "Traveller"}, {"Bar", "Thing"}}}}};
}

Lines level_names(const sheaf::World& world) {
    Lines names;
    for (const Level* level : world.levels()) names.push_back(level->name());
    return names;
}

Lines pings_in(const Lines& journal) {
    Lines pings;
    for (const std::string& line : journal) {
        if (!line.starts_with("ping ")) continue;
        const std::size_t at = line.find(" at x ");
        CAPTURE(line);
        REQUIRE(std::stoi(line.substr(at + 6)) >= std::stoi(line.substr(5)));
        pings.push_back(line.substr(0, at));
    }
    std::ranges::sort(pings);
    return pings;
}

Thing* RandomDelve::any_thing() {
    return any_of(match_.world().actors<Thing>());
}

void RandomDelve::play_tick() {
    for (std::size_t left = below(7); left > 0; --left) {
        Thing* thing = any_thing();
        if (thing == nullptr || below(4) == 0)
            change_world();
        else
            change_actor(*thing);
    }
    match_.step_server();
    for (MatchClient* client : match_.clients()) {
        std::size_t& stall = stalls_[client];
        if (stall == 0 && below(20) == 0) stall = 1 + below(8);
        if (stall > 0) --stall;
        if (stall == 0) client->client().tick();
    }
}

void RandomDelve::change_world() {
    sheaf::World& world = match_.world();
    Level& level = *any_of(world.levels());
    sheaf::Connection* player = any_of(match_.game().connections());
    const std::string& group = groups.at(below(2));
    switch (below(8)) {
        case 0:
        case 1:
            if (world.levels().size() < 4)
                world.add_level(below(4) == 0 ? "inn" : "cave", {.group = groups.at(below(3))});
            break;
        case 2:
            if (!level.is_added()) break;
            if (Thing* last = any_of(level.inners<Thing>())) last->move_to(world.level());
            world.remove_level(level);
            break;
        case 3:
        case 4:
            if (player != nullptr) player->is_in_group(group) ? player->leave_group(group) : player->join_group(group);
            break;
        case 5: level.spawn<Traveller>(); break;
        case 6: level.spawn<Thing>(); break;
        default:
            if (below(3) == 0) REQUIRE(match_.game().travel(below(2) == 0 ? "inn" : "yard"));
    }
}

void RandomDelve::change_actor(Thing& thing) {
    Part* part = any_of(thing.components<Part>());
    const bool is_motor = part != nullptr && part->name() == "Motor";
    switch (below(14)) {
        case 0: thing.label = std::string(below(6) == 0 ? 3000 : below(20), 'l'); break;
        case 1: thing.target = Ref<sheaf::Object>(any_thing()); break;
        case 2:
            if (below(2) == 0) thing.destroy();
            break;
        case 3: thing.add_component<Part>(); break;
        case 4:
            if (part != nullptr) thing.remove_component(*part);
            break;
        case 5:
        case 6:
            if (part != nullptr && !is_motor) part->move_to(*any_thing());
            break;
        case 7:
        case 8: thing.move_to(*any_of(match_.world().levels())); break;
        case 9:
            thing.set_owning_connection(any_of(match_.game().connections()));
            thing.set_relevance(below(3) == 0 ? Relevance::owner_only() : Relevance::always());
            break;
        case 10: match_.world().send_together(thing, *any_thing()); break;
        default: call(thing);
    }
}

void RandomDelve::call(Thing& thing) {
    thing.x = ++last_number_;
    REQUIRE(thing.call<&Thing::ping>(last_number_) == CallResult::queued);
    const std::string line = "ping " + std::to_string(last_number_);
    calls[""].push_back(line);
    for (const sheaf::Connection* player : match_.game().connections()) {
        if (is_seen_by(thing, *player)) calls[player->player_name()].push_back(line);
    }
}

void RandomDelve::check_clients() {
    converge(match_);
    for (const MatchClient* client : match_.clients()) {
        CAPTURE(client->name());
        for (const Level* level : match_.world().levels()) check_level(*level, *client);
        for (const Level* level : client->world().levels())
            REQUIRE(match_.world().find_level(level->name()) != nullptr);
        Lines expected = std::exchange(calls[client->name()], {});
        std::ranges::sort(expected);
        REQUIRE(pings_in(take_journal(*client)) == expected);
    }
}

}  // namespace sample
