#include "stats/stats.hpp"

#include "read/trace_reader.hpp"
#include "stats/report.hpp"
#include "wording.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::trace {
namespace {

struct StatsOptions {
    std::string file;
    Filter filter;
    std::uint64_t top = 15;
    bool json = false;
};

double tick_rate_of(const Header& header) {
    if (const auto* whole = header.tick_rate.as<std::uint64_t>()) return static_cast<double>(*whole);
    return header.tick_rate.as<double>() != nullptr ? *header.tick_rate.as<double>() : 0;
}

ExitCode add_up(const StatsOptions& options, Terminal& terminal) {
    TraceReader reader(options.file, terminal, {.keeps_json = false, .reads_layouts = true, .one_match = true});
    Ledger ledger;
    TickRange seen{UINT64_MAX, 0};
    double tick_rate = 0;
    while (const std::optional<Record> record = reader.next()) {
        const auto* bunch = std::get_if<Bunch>(&record->content);
        const auto* event = std::get_if<Event>(&record->content);
        if (bunch == nullptr && event == nullptr) {
            tick_rate = tick_rate_of(std::get<Header>(record->content));
            continue;
        }
        const std::uint64_t tick = bunch != nullptr ? bunch->tick : event->tick;
        const std::uint32_t connection = bunch != nullptr ? bunch->connection : event->connection;
        // A player's name holds for every tick.
        const bool names_player = event != nullptr && event->type == "connection";
        if (!options.filter.accepts_place(names_player ? options.filter.ticks.first : tick, connection)) continue;
        ledger.add(*record);
        if (bunch != nullptr || event->type == "packet") seen = {std::min(seen.first, tick), std::max(seen.last, tick)};
    }
    const ExitCode code = reader.finish();
    if (reader.is_refused()) return code;
    ledger.close();

    CostReport report(ledger);
    report.file = reader.name();
    report.first_tick = std::min(seen.first, seen.last);
    report.last_tick = seen.last;
    if (tick_rate > 0) report.seconds = (static_cast<double>(report.last_tick - report.first_tick) + 1) / tick_rate;
    if (report.total.bits() > report.packets.bits()) {
        terminal.complain(
            fmt::format("{}: warning: the totals include {} of bunches that no packet record accounts for",
                        reader.name(), amount(report.total.bits() - report.packets.bits(), "bit")));
    }
    if (options.json) {
        terminal.print(detail::to_json(costs_as_json(report)));
    } else if (report.total.bits() == 0) {
        terminal.print("No packet to count.");
    } else {
        print_costs(report, static_cast<std::size_t>(std::min<std::uint64_t>(options.top, SIZE_MAX)), terminal);
    }
    return code;
}

}  // namespace

Command stats_command() {
    Command command{"stats", "Add up bytes by connection, class, property and RPC",
                    "Each table adds up to the packets' total. Rows in brackets are what it does not itemise."};
    StatsOptions& options = command.runs(add_up);
    command.argument("FILE", "A trace; - is standard input", options.file);
    command.ticks_option(options.filter.ticks);
    command.connection_option(options.filter);
    command.option("--top", "N", "Rows to list in a table before the rest are merged (15)", options.top);
    command.flag("--json", "Print one JSON object, with every row, in bits", options.json);
    return command;
}

}  // namespace sheaf::trace
