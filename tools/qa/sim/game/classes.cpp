#include "game/classes.hpp"

#include <sheaf/core/detail/bundled_module.hpp>

#include <filesystem>

namespace sim {

void Gear::describe(sheaf::ClassBuilder<Self>& type) {
    describe_cargo(type);
}

void Gearbox::describe(sheaf::ClassBuilder<Self>& type) {
    type.saved();
    describe_cargo(type);
}

void Item::describe(sheaf::ClassBuilder<Self>& type) {
    type.saved();
    describe_cargo(type);
}

void Rover::describe(sheaf::ClassBuilder<Self>& type) {
    type.saved();
    describe_cargo(type);
}

void GearedRover::describe(sheaf::ClassBuilder<Self>& type) {
    type.default_subobject<Gearbox>("BuiltIn");
    type.property<&Self::gauge>("gauge").saved().range(0, 100).precision(0.5).interpolated();
}

void SlowRover::describe(sheaf::ClassBuilder<Self>& type) {
    type.max_update_rate(4).priority(0.5F);
    type.property<&Self::location>("location").range(-50'000, 50'000).precision(0.01).interpolated();
}

void Comet::describe(sheaf::ClassBuilder<Self>& type) {
    type.update_rate_by_distance({{40, 30}, {100, 10}, {200, 3}}).ends_at_view_time();
    type.property<&Self::location>("location").range(-50'000, 50'000).precision(0.01).interpolated();
    describe_announce(type).at_view_time();
}

void Drone::describe(sheaf::ClassBuilder<Self>& type) {
    type.saved();
    describe_numbers(type);
}

void Scout::describe(sheaf::ClassBuilder<Self>& type) {
    type.property<&Self::secret_>("secret").saved().owner_only();
}

void SlowDrone::describe(sheaf::ClassBuilder<Self>& type) {
    type.max_update_rate(10);
}

void Pulse::describe(sheaf::ClassBuilder<Self>& type) {
    type.priority(10'000);
}

void Climate::describe(sheaf::ClassBuilder<Self>& type) {
    describe_cargo(type);
}

void Ledger::describe(sheaf::ClassBuilder<Self>& type) {
    describe_cargo(type);
}

void Captain::describe(sheaf::ClassBuilder<Self>& type) {
    describe_cargo(type);
}

void Walker::describe(sheaf::ClassBuilder<Self>& type) {
    describe_cargo(type);
}

void Runner::describe(sheaf::ClassBuilder<Self>& type) {
    type.property<&Self::location>("location").range(-50'000, 50'000).precision(0.01).interpolated().predicted();
    type.input<&Self::step>("steering");
}

void Runner::step(const Steering& steering, const sheaf::Step& step) {
    if (steering.shot != 0) step.spawn_predicted<Flare>(*this, [&](Flare& flare) { flare.shot = steering.shot; });
    if (steering.speed == 0) return;
    location.edit().x += static_cast<float>(steering.speed) / 100;
    // On a client the properties hold predicted values during a step.
    if (has_authority()) hear({});
}

void Scorecard::describe(sheaf::ClassBuilder<Self>& type) {
    describe_numbers(type);
}

Stroll::Stroll() {
    controller_class.set<Captain>();
    player_state_class.set<Scorecard>();
    pawn_class.set<Walker>();
}

Trek::Trek() {
    controller_class.set<LastingCaptain>();
    player_state_class.set<LastingScorecard>();
    pawn_class.set<LastingWalker>();
}

void Stroll::on_login(sheaf::PlayerController& controller) {
    GameMode::on_login(controller);
    if (const auto& greet = find_subsystem<Witness>()->greet) greet(*Piece::of(&controller));
}

void Usher::on_init() {
    sheaf::GameInstance& game = *game_instance();
    game.logged_in.subscribe(*this, [this](sheaf::Connection& /*player*/) { has_login = true; });
    game.first_view_complete.subscribe(*this, [this] { has_first_view_after_login = has_login; });
    game.logging_out.subscribe(*this, [this](sheaf::Connection& player) {
        const sheaf::World* world = game_instance()->current_world();
        actors_at_logout = world != nullptr ? world->actors() : std::vector<sheaf::Actor*>();
        if (Listener* listener = find_subsystem<Witness>()->listener) listener->logging_out(player);
    });
    game.entered_world.subscribe(*this, [this](sheaf::Connection& /*player*/) { ++entries; });
}

SHEAF_MODULE(sim, module) {
    module.add<Witness, Gear, Cog, Spare, Gearbox, Turbo, Item, Rover, GearedRover, SlowRover>();
    module.add<Drone, Scout, SlowDrone, Pulse, Climate, Storm, Ledger>();
    module.add<Captain, Walker, Runner, Scorecard, Stroll, Race, Usher>();
    module.add<Nomad, Pet, LastingCaptain, LastingWalker, LastingScorecard, Hike, Trek>();
    module.add<Comet, Glider, Flare>();
}

SHEAF_MODULE(empty, module) {}

sheaf::ModuleDefinition game_module() {
    sheaf::ModuleDefinition definition = sim_module();
    // An installed sheaf-sim has its copy beside the arena.
    const auto installed =
        std::filesystem::path(sheaf::detail::bundled_module_file("arena")).replace_filename("sim.content");
    definition.content_dir = std::filesystem::exists(installed) ? installed.string() : SHEAF_SIM_CONTENT;
    return definition;
}

std::vector<sheaf::LevelDescription> game_levels(const std::string& game_mode) {
    const auto furnish = [](sheaf::Actor& actor) {
        auto& rover = static_cast<Rover&>(actor);
        rover.list.assign({"from", "the", "file"});
        rover.open = 5;
        rover.location = sheaf::Vec3(50, 50, 0);
    };
    // What follows the first letter of a name is that actor's number.
    std::vector<sheaf::LevelDescription> levels{
        {.name = "field",
         .package = "sim",
         .actors = {{"P1", "Rover", furnish}, {"P2", "GearedRover", furnish}, {"P3", "Drone"}}},
        {.name = "plain", .package = "sim"},
        {.name = "fair", .package = "sim"}};
    for (int number = 1; number <= 24; ++number)
        levels.back().actors.push_back({"P" + std::to_string(number), "Drone"});
    levels.push_back({"camp", "sim", {{"P1", "Rover", furnish}, {"P2", "Nomad", furnish}, {"P3", "Drone"}}});
    for (sheaf::LevelDescription& level : levels) {
        if (!game_mode.empty()) level.actors.push_back({"Mode", game_mode});
    }
    levels.push_back({"cave", "sim", {{"P1", "GearedRover", furnish}, {"P2", "Rover"}, {"P3", "Drone"}}});
    levels.push_back({"den", "sim", {{"P1", "Nomad", furnish}, {"P2", "Drone"}}});
    return levels;
}

}  // namespace sim
