#include "bulk/bulk_operations.hpp"
#include "catch.hpp"

namespace bulk {

using sheaf::bench::BulkOperation;

double work_of(const BulkOperation& operation, std::size_t count) {
    sheaf::bench::BulkRun run(operation, count);
    const std::uint64_t before = run.work();
    run.run();
    const std::uint64_t work = run.work() - before;
    CHECK(run.match().differences().empty());
    return static_cast<double>(work);
}

TEST_CASE("ten times the objects or elements take about ten times the work") {
    for (const BulkOperation& operation : sheaf::bench::bulk_operations()) {
        INFO(operation.name);
        CHECK(work_of(operation, 1000) < 12 * work_of(operation, 100));
    }
}

}  // namespace bulk
