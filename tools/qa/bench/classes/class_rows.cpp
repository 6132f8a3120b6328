#include "classes/class_rows.hpp"

#include "classes/specimens.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>

namespace sheaf::bench {
namespace {

template <class T>
T& spawn_specimen(World& world, const ActorState& state) {
    T& specimen = world.spawn<T>();
    specimen.fill(state);
    return specimen;
}

template <class T>
auto with_parts(std::uint32_t count) {
    return [count](World& world, const ActorState& state) -> Specimen& {
        T& assembly = spawn_specimen<T>(world, state);
        assembly.add_parts(count);
        return assembly;
    };
}

/// With commas between the thousands.
std::string grouped(std::uint32_t number) {
    return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

}  // namespace

std::vector<ClassRow> class_rows(const Scene& setting) {
    // An interpolated value sends more as it starts and stops, which a random mover does at every move.
    Scene steady = setting;
    steady.keeps_movers = true;
    Scene mixed = steady;
    mixed.has_mixed_links = true;
    const Scene idle{.actors = 25 * setting.actors, .clients = 1, .changes = 0};
    const Scene single{.actors = 1, .clients = 1, .changes = 1};
    const std::uint32_t many = 5 * setting.actors;
    return {
        {"flat", "A move of the flat class", "flat", setting, spawn_specimen<Specimen>},
        {"owner-only", "On a class with an owner-only property", "flat", setting, spawn_specimen<ArmedSpecimen>, true},
        {"component", "In a component", "flat", setting, spawn_specimen<ComponentSpecimen>},
        {"subsystem", "In a Manager's subsystem", "flat", setting, spawn_specimen<ManagerSpecimen>},
        {"subobjects", "On an actor with 30 idle subobjects", "flat", setting, with_parts<Assembly>(30)},
        {"struct", "One member of a struct of six", "flat", setting, spawn_specimen<StatsSpecimen>},
        {"steady", "A move of the flat class, by the same actors in each tick", "flat", steady,
         spawn_specimen<Specimen>},
        {"interpolated", "An interpolated location that keeps moving", "flat", steady, spawn_specimen<SmoothSpecimen>},
        {"start-stop", "An interpolated location that starts and stops", "flat", setting,
         spawn_specimen<SmoothSpecimen>},
        {"unreliable", "An unreliable multicast", "flat", setting, spawn_specimen<Caller>},
        {"reliable", "A reliable multicast", "flat", setting, spawn_specimen<ReliableCaller>},
        {"spawn", "A spawn and a destroy", "flat", setting, spawn_specimen<Specimen>, false, true},
        {"pawn", "On a full pawn, among mixed links", "flat", mixed, spawn_specimen<PawnSpecimen>, true},
        {"idle-flat", grouped(idle.actors) + " idle flat actors", "idle-flat", idle, spawn_specimen<Specimen>},
        {"idle-interpolated", grouped(idle.actors) + " idle interpolated actors", "idle-flat", idle,
         spawn_specimen<SmoothSpecimen>},
        {"one-of-few", "One change among 10 subobjects", "one-of-few", single, with_parts<WearingAssembly>(10)},
        {"one-of-many", fmt::format("One change among {} subobjects", grouped(many)), "one-of-few", single,
         with_parts<WearingAssembly>(many)},
    };
}

ClassRow class_row_named(const Scene& setting, std::string_view name) {
    std::vector<std::string_view> names;
    for (const ClassRow& row : class_rows(setting)) {
        if (row.name == name) return row;
        names.push_back(row.name);
    }
    throw std::invalid_argument(fmt::format("there is no row \"{}\"; there are {}", name, fmt::join(names, ", ")));
}

}  // namespace sheaf::bench
