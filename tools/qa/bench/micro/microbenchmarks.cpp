#include "scene/game.hpp"

#include <sheaf/server/server.hpp>

#include <benchmark/benchmark.h>

#include <cstdint>
#include <vector>

// All run on a dedicated server without clients, so replication's bookkeeping is in, and sending is not.
namespace sheaf::bench {
namespace {

class Armour : public Component {
    SHEAF_CLASS(Armour, Component);
    static void describe(ClassBuilder<Self>& type) { type.replicated().property<&Self::plates>("plates"); }

public:
    Replicated<int> plates = 3;
};

class Soldier : public ModularActor {
    SHEAF_CLASS(Soldier, ModularActor);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};

SHEAF_MODULE(soldiers, module) {
    module.add<Armour, Soldier>();
}

constexpr std::int64_t batch = 1'000;
constexpr std::int64_t army = 50'000;

ServerOptions quiet_server() {
    return {.modules = {walkers_module(), soldiers_module()},
            .content_dirs = {SHEAF_CONTENT_DIR},
            .port = 0,
            .log_sink = [](LogLevel, std::string_view) {}};
}

template <class T>
std::vector<T*> spawn_many(Server& server, std::int64_t count) {
    std::vector<T*> actors(count);
    for (T*& actor : actors) actor = &server.world().spawn<T>();
    server.tick();
    return actors;
}

void write_again(benchmark::State& state) {
    Server server(quiet_server());
    Walker& walker = *spawn_many<Walker>(server, 1).front();
    std::uint8_t yaw = 0;
    for ([[maybe_unused]] auto iteration : state) {
        walker.yaw = ++yaw;
        benchmark::ClobberMemory();
    }
    state.SetItemsProcessed(state.iterations());
}

void write_and_commit(benchmark::State& state) {
    Server server(quiet_server());
    const std::vector<Walker*> walkers = spawn_many<Walker>(server, batch);
    for ([[maybe_unused]] auto iteration : state) {
        for (Walker* walker : walkers) ++walker->yaw;
        server.tick();
    }
    state.SetItemsProcessed(state.iterations() * batch);
}

void look_up_subsystem(benchmark::State& state) {
    const Server server(quiet_server());
    const GameInstance& game = server.game();
    for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(game.subsystem<UpdateWatch>());
    state.SetItemsProcessed(state.iterations());
}

void spawn_and_destroy(benchmark::State& state) {
    Server server(quiet_server());
    for ([[maybe_unused]] auto iteration : state) {
        for (Walker* walker : spawn_many<Walker>(server, batch)) walker->destroy();
        server.tick();
    }
    state.SetItemsProcessed(state.iterations() * batch);
}

void activate_feature(benchmark::State& state) {
    Server server(quiet_server());
    const Soldier& last = *spawn_many<Soldier>(server, army).back();
    FeatureManager& features = *server.game().subsystem<FeatureManager>();
    for ([[maybe_unused]] auto iteration : state) {
        if (last.component<Armour>() != nullptr) return state.SkipWithError("the feature stayed active");
        const Result<void> activated = features.activate("armour");
        server.tick();

        state.PauseTiming();
        if (!activated) return state.SkipWithError(activated.error().c_str());
        if (last.component<Armour>() == nullptr) return state.SkipWithError("the feature added nothing");
        if (!features.deactivate("armour")) return state.SkipWithError("the feature cannot be deactivated");
        server.tick();
        state.ResumeTiming();
    }
    state.SetItemsProcessed(state.iterations());
}

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): each macro defines one
BENCHMARK(write_again)->Name("A write to a property that is dirty already");
BENCHMARK(write_and_commit)->Name("An actor's first write in a tick, with its capture at the end");
BENCHMARK(look_up_subsystem)->Name("subsystem<T>()");
BENCHMARK(spawn_and_destroy)->Name("Spawning a replicated actor and destroying it a tick later");
BENCHMARK(activate_feature)
    ->Name("Activating a feature that adds a replicated component to 50,000 actors")
    ->Unit(benchmark::kMillisecond);
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace
}  // namespace sheaf::bench
