#include "report/tracing_report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::bench {

void TracingReport::add(std::size_t scene, std::size_t row, const Usage& usage) {
    const double thread_ms = usage.thread_cpu_ms / usage.ticks;
    const double untraced_ms = row == 0 ? thread_ms : runs_.at(scene).front().back()["thread_cpu_ms"].get<double>();
    runs_.at(scene).at(row).push_back({{"thread_cpu_ms", thread_ms},
                                       {"ratio", thread_ms / untraced_ms},
                                       {"other_threads_ms", std::max(0.0, usage.cpu_ms / usage.ticks - thread_ms)},
                                       {"rss_mib", usage.peak_rss_mib}});
}

std::string TracingReport::json() const {
    Figures summary{{"scene", "tracing"}, {"runs", runs_.front().front().size()}};
    for (std::size_t scene = 0; scene < tracing_scenes.size(); ++scene) {
        for (std::size_t row = 0; row < tracing_rows.size(); ++row) {
            Figures figures{{"scene", tracing_scenes.at(scene)},
                            {"name", tracing_rows.at(row).name},
                            {"title", tracing_rows.at(row).title}};
            figures.update(medians_of(runs_.at(scene).at(row)));
            summary["rows"].push_back(figures);
        }
    }
    return summary.dump() + "\n";
}

std::string TracingReport::table() const {
    std::string text = fmt::format("CPU times are for one tick.\n\n{:<20}{:>20}{:>8}{:>20}{:>18}\n", "",
                                   "Tick's thread, ms", "Ratio", "Other threads, ms", "Peak memory, MiB");
    for (std::size_t scene = 0; scene < tracing_scenes.size(); ++scene) {
        for (std::size_t row = 0; row < tracing_rows.size(); ++row) {
            const Figures medians = medians_of(runs_.at(scene).at(row));
            text += fmt::format("{:<11}{:<9}{:>20.3f}{:>8.2f}{:>20.3f}{:>18.1f}\n", tracing_scenes.at(scene),
                                tracing_rows.at(row).name, medians["thread_cpu_ms"].get<double>(),
                                medians["ratio"].get<double>(), medians["other_threads_ms"].get<double>(),
                                medians["rss_mib"].get<double>());
        }
    }
    return text;
}

}  // namespace sheaf::bench
