#include "report/save_report.hpp"

#include "run/meter.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

namespace sheaf::bench {

void SaveReport::add(std::size_t row, const SaveUsage& usage) {
    const auto among_rounds = [&](auto SaveRound::* figure, std::size_t percent) {
        std::vector<double> values;
        values.reserve(usage.rounds.size());
        for (const SaveRound& round : usage.rounds) values.push_back(static_cast<double>(round.*figure));
        return percentile(values, percent);
    };
    Figures run{{"save_tick_ms", among_rounds(&SaveRound::save_tick_ms, 50)},
                {"worst_save_tick_ms", among_rounds(&SaveRound::save_tick_ms, 100)},
                {"moves_ms", among_rounds(&SaveRound::moves_ms, 50)}};
    if (save_rows.at(row).has_save) {
        run.update({{"store_ms", among_rounds(&SaveRound::store_ms, 50)},
                    {"records", among_rounds(&SaveRound::records, 50)},
                    {"first_save_tick_ms", usage.first.save_tick_ms},
                    {"first_store_ms", usage.first.store_ms},
                    {"load_ms", usage.load_ms},
                    {"file_mib", usage.file_mib},
                    {"exact", usage.fault.empty()}});
    }
    runs_.at(row).push_back(run);
}

std::string SaveReport::json() const {
    Figures summary{{"scene", "saves"},
                    {"actors", plan_.scene.actors},
                    {"changes", plan_.scene.changes},
                    {"runs", runs_.front().size()},
                    {"saves", plan_.ticks}};
    for (std::size_t row = 0; row < save_rows.size(); ++row) {
        Figures figures{{"name", save_rows.at(row).name}, {"title", save_rows.at(row).title}};
        figures.update(medians_of(runs_.at(row)));
        summary["rows"].push_back(figures);
    }
    return summary.dump() + "\n";
}

std::string SaveReport::table() const {
    std::string text = fmt::format("{} actors, of which {} move between two saves.\n\n{:<34}", plan_.scene.actors,
                                   plan_.scene.changes, "");
    for (const SaveRow& row : save_rows) text += fmt::format("{:>20}", row.title);
    for (const auto& [key, title] : {std::pair{"save_tick_ms", "The tick that saves, ms"},
                                     {"worst_save_tick_ms", "The worst of them, ms"},
                                     {"moves_ms", "The moves and their tick, ms"},
                                     {"store_ms", "The store's write, ms"},
                                     {"records", "Records in a write"},
                                     {"first_save_tick_ms", "The first save: its tick, ms"},
                                     {"first_store_ms", "The first save: its write, ms"},
                                     {"load_ms", "Starting from the save, ms"},
                                     {"file_mib", "The file, MiB"}}) {
        text += fmt::format("\n{:<34}", title);
        for (const Figures& runs : runs_) {
            const Figures medians = medians_of(runs);
            text +=
                fmt::format("{:>20}", medians.contains(key) ? fmt::format("{:.5g}", medians[key].get<double>()) : "");
        }
    }
    return text + "\n";
}

}  // namespace sheaf::bench
