#include "game/classes.hpp"

namespace sim {

void Gear::describe(sheaf::ClassBuilder<Self>& type) {
    describe_cargo(type);
}

void Gearbox::describe(sheaf::ClassBuilder<Self>& type) {
    describe_cargo(type);
}

void Rover::describe(sheaf::ClassBuilder<Self>& type) {
    describe_cargo(type);
}

void GearedRover::describe(sheaf::ClassBuilder<Self>& type) {
    type.default_subobject<Gearbox>("BuiltIn");
}

void SlowRover::describe(sheaf::ClassBuilder<Self>& type) {
    type.max_update_rate(4).priority(0.5F);
}

void Drone::describe(sheaf::ClassBuilder<Self>& type) {
    describe_numbers(type);
}

void Scout::describe(sheaf::ClassBuilder<Self>& type) {
    type.property<&Self::secret_>("secret").owner_only();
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

SHEAF_MODULE(sim, module) {
    module.add<Witness, Gear, Cog, Spare, Gearbox, Turbo, Rover, GearedRover, SlowRover>();
    module.add<Drone, Scout, SlowDrone, Pulse, Climate, Storm, Ledger>();
}

sheaf::ModuleDefinition game_module() {
    sheaf::ModuleDefinition definition = sim_module();
    definition.content_dir = SHEAF_SIM_CONTENT;
    return definition;
}

std::vector<sheaf::LevelDescription> game_levels() {
    const auto furnish = [](sheaf::Actor& actor) {
        auto& rover = static_cast<Rover&>(actor);
        rover.list.assign({"from", "the", "file"});
        rover.open = 5;
        rover.location = sheaf::Vec3(50, 50, 0);
    };
    // The digit that ends a name is that actor's number.
    return {{.name = "field",
             .package = "sim",
             .actors = {{"P1", "Rover", furnish}, {"P2", "GearedRover", furnish}, {"P3", "Drone"}}},
            {.name = "plain", .package = "sim"}};
}

}  // namespace sim
