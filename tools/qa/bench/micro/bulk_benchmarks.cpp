#include "bulk/bulk_operations.hpp"

#include <benchmark/benchmark.h>

#include <optional>
#include <string>

// Each runs with a server and its clients in one process, at two sizes. The time should grow as the size does.
namespace sheaf::bench {
namespace {

void time_bulk_operation(benchmark::State& state, const BulkOperation& operation) {
    std::optional<BulkRun> run;
    for ([[maybe_unused]] auto iteration : state) {
        state.PauseTiming();
        run.emplace(operation, static_cast<std::size_t>(state.range()));
        state.ResumeTiming();
        run->run();
    }
    state.SetItemsProcessed(state.iterations() * state.range());
}

bool register_bulk_benchmarks() {
    for (const BulkOperation& operation : bulk_operations()) {
        // The larger size stays within `limits::queued_calls`.
        benchmark::RegisterBenchmark(("Bulk: " + std::string(operation.name)).c_str(), time_bulk_operation, operation)
            ->Arg(800)
            ->Arg(8'000)
            ->Iterations(5)
            ->Unit(benchmark::kMillisecond);
    }
    return true;
}

[[maybe_unused]] const bool are_registered = register_bulk_benchmarks();

}  // namespace
}  // namespace sheaf::bench
