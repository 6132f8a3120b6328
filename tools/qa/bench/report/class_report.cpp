#include "report/class_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace sheaf::bench {
namespace {

Figures figures_of(const Plan& plan, const ClassResult& result, const ClassResult* baseline) {
    const Scene& scene = result.row.scene;
    const double updates = result.row.updates_per_tick() * plan.ticks;
    Figures runs;
    for (std::size_t run = 0; run < result.runs.size(); ++run) {
        const ClassUsage& usage = result.runs[run];
        Figures figures{{"cpu_ms", usage.server_cpu_ms / plan.ticks},
                        {"client_cpu_ms", usage.client_cpu_ms / plan.ticks / scene.clients}};
        if (baseline != nullptr) {
            figures["cpu_ratio"] = usage.server_cpu_ms / baseline->runs[run].server_cpu_ms;
            figures["client_cpu_ratio"] = usage.client_cpu_ms / baseline->runs[run].client_cpu_ms;
        }
        if (updates > 0) figures["bytes_per_update"] = static_cast<double>(usage.bytes) / updates;
        runs.push_back(figures);
    }
    Figures row{{"name", result.row.name},
                {"title", result.row.title},
                {"baseline", result.row.baseline},
                {"exact", result.fault.empty()}};
    row.update(medians_of(runs));
    return row;
}

std::string cell(const Figures& row, const char* key, int decimals) {
    return row.contains(key) ? fmt::format("{:.{}f}", row[key].get<double>(), decimals) : "";
}

std::string spread(const Figures& row, const char* key) {
    if (!row.contains(key)) return "";
    std::vector<double> values;
    for (const Figures& run : row["runs"]) values.push_back(run[key].get<double>());
    return fmt::format("{:.2f} to {:.2f}", std::ranges::min(values), std::ranges::max(values));
}

}  // namespace

ClassReport::ClassReport(const Plan& plan, std::span<const ClassResult> results)
    : summary_{{"scene", "classes"},
               {"actors", plan.scene.actors},
               {"clients", plan.scene.clients},
               {"changes", plan.scene.changes},
               {"runs", plan.repeats},
               {"ticks", plan.ticks}} {
    for (const ClassResult& result : results) {
        const auto baseline =
            std::ranges::find(results, result.row.baseline, [](const ClassResult& each) { return each.row.name; });
        summary_["rows"].push_back(figures_of(plan, result, baseline != results.end() ? &*baseline : nullptr));
    }
}

std::string ClassReport::table() const {
    constexpr const char* columns = "{:<18}{:>10}{:>9}{:>22}{:>8}{:>11}{:>9}{:>8}\n";
    std::string text = "Times are for one tick, and bytes for one update. A ratio is to the row's baseline.\n\n";
    text += fmt::format(columns, "", "Server, ms", "Ratio", "Over the runs", "Bytes", "Client, ms", "Ratio", "State");
    for (const Figures& row : summary_["rows"]) {
        text += fmt::format(columns, row["name"].get<std::string>(), cell(row, "cpu_ms", 4), cell(row, "cpu_ratio", 2),
                            spread(row, "cpu_ratio"), cell(row, "bytes_per_update", 2), cell(row, "client_cpu_ms", 4),
                            cell(row, "client_cpu_ratio", 2), row["exact"].get<bool>() ? "exact" : "WRONG");
    }
    return text;
}

}  // namespace sheaf::bench
