#include "report/scene_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace sheaf::bench {
namespace {

struct Row {
    const char* key;
    const char* title;
    int decimals;
};

constexpr std::array<Row, 15> table_rows{{
    {"cpu_ms", "Server CPU, ms", 3},
    {"wait_cpu_ms", "  between ticks", 3},
    {"median_tick_ms", "Median tick, ms", 3},
    {"median_send_ms", "  for sending", 3},
    {"p99_tick_ms", "99th percentile, ms", 3},
    {"tick_rate", "Ticks a second", 1},
    {"rss_mib", "Peak memory, MiB", 1},
    {"allocations", "Allocations", 2},
    {"updates", "Updates", 1},
    {"inputs", "Inputs taken", 1},
    {"bytes_per_update", "Bytes an update", 2},
    {"datagrams_sent", "Datagrams sent", 1},
    {"datagrams_received", "Datagrams received", 1},
    {"client_cpu_ms", "CPU of a client, ms", 3},
    {"client_tick_rate", "A client's ticks a second", 1},
}};

constexpr std::array<std::pair<const char*, const char*>, 3> contenders{
    {{"sheaf", "Sheaf"}, {"enet_floor", "ENet floor"}, {"colyseus", "Colyseus"}}};

double over(std::uint64_t amount, std::uint64_t count) {
    return static_cast<double>(amount) / static_cast<double>(std::max<std::uint64_t>(count, 1));
}

/// Amounts are per tick, except for a join, where they are totals.
std::uint32_t periods_in(const Scene& scene, const Usage& usage) {
    return scene.is_join() ? 1 : usage.ticks;
}

Figures figures_of(const Scene& scene, const Usage& usage) {
    const std::uint32_t periods = periods_in(scene, usage);
    return {{"cpu_ms", usage.cpu_ms / periods},
            {"wait_cpu_ms", (usage.cpu_ms - usage.tick_cpu_ms) / periods},
            {"median_tick_ms", usage.median_tick_ms},
            {"p99_tick_ms", usage.p99_tick_ms},
            {"ticks", usage.ticks},
            {"tick_rate", usage.ticks * 1000.0 / usage.wall_ms},
            {"rss_mib", usage.peak_rss_mib},
            {"datagrams_sent", over(usage.traffic.sent.datagrams, periods)},
            {"datagrams_received", over(usage.traffic.received.datagrams, periods)},
            {"bytes_sent", over(usage.traffic.sent.bytes, periods)},
            {"bytes_received", over(usage.traffic.received.bytes, periods)}};
}

}  // namespace

void SceneReport::add_sheaf(const SheafRun& run) {
    const Usage& server = run.server;
    const std::uint32_t periods = periods_in(plan_.scene, server);
    Figures figures = figures_of(plan_.scene, server);
    figures["exact"] = run.clients.fault.get().empty();
    figures["allocations"] = over(server.allocations, periods);
    figures["updates"] = over(run.clients.updates, periods);
    figures["bytes_per_update"] = over(server.traffic.sent.bytes, run.clients.updates);
    figures["client_cpu_ms"] = run.clients.cpu_ms / periods / plan_.scene.full_clients();
    figures["client_tick_rate"] = run.clients.ticks * 1000.0 / server.wall_ms;
    if (plan_.scene.has_managers) figures["inputs"] = over(run.inputs, periods);
    if (server.median_send_ms > 0) figures["median_send_ms"] = server.median_send_ms;
    for (const auto& [key, counter] :
         {std::pair("encodes", &WorkCounters::encodes), std::pair("relevance_checks", &WorkCounters::relevance_checks),
          std::pair("bunches_sent", &WorkCounters::bunches_sent),
          std::pair("packets_sent", &WorkCounters::packets_sent)}) {
        figures[key] = over(run.work_after.*counter - run.work_before.*counter, periods);
    }
    runs_["sheaf"].push_back(figures);
}

void SceneReport::add_enet_floor(const Usage& usage) {
    runs_["enet_floor"].push_back(figures_of(plan_.scene, usage));
}

void SceneReport::add_colyseus(const std::string& figures) {
    runs_["colyseus"].push_back(Figures::parse(figures));
}

Figures SceneReport::summary() const {
    const Scene& scene = plan_.scene;
    Figures summary{{"scene", scene.name},
                    {"actors", scene.actors},
                    {"clients", scene.clients},
                    {"changes", scene.changes},
                    {"full_clients", scene.full_clients()},
                    {"threads", plan_.threads},
                    {"runs", runs_.at("sheaf").size()}};
    for (const auto& [contender, runs] : runs_.items()) summary[contender] = medians_of(runs);
    return summary;
}

std::string SceneReport::json() const {
    return summary().dump() + "\n";
}

std::string SceneReport::table() const {
    const Figures all = summary();
    const auto line = [&](std::string_view title, const auto& cell_of) {
        std::string text = fmt::format("{:<28}", title);
        for (const auto& [key, name] : contenders) {
            if (all.contains(key)) text += fmt::format("{:>12}", cell_of(all[key], name));
        }
        return text.erase(text.find_last_not_of(' ') + 1) + "\n";
    };
    const Scene& scene = plan_.scene;
    std::string text =
        fmt::format("{}: actors {}, clients {}, changes a tick {}. Amounts are for {}.\n\n", scene.name, scene.actors,
                    scene.clients, scene.changes, scene.is_join() ? "the whole join" : "one tick");
    text += line("", [](const Figures&, const char* name) { return name; });
    for (const Row& row : table_rows) {
        if (!all["sheaf"].contains(row.key)) continue;
        text += line(row.title, [&](const Figures& figures, const char*) {
            return figures.contains(row.key) ? fmt::format("{:.{}f}", figures[row.key].get<double>(), row.decimals)
                                             : "";
        });
    }
    text += line("CPU over Sheaf's", [&](const Figures& figures, const char*) {
        return fmt::format("{:.2f}", figures["cpu_ms"].get<double>() / all["sheaf"]["cpu_ms"].get<double>());
    });
    return text + line("Final state", [](const Figures& figures, const char*) {
               return !figures.contains("exact") ? "" : figures["exact"].get<bool>() ? "exact" : "WRONG";
           });
}

}  // namespace sheaf::bench
