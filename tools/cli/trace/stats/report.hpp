#pragma once

#include "stats/ledger.hpp"
#include "terminal.hpp"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace sheaf::trace {

struct CostRow {
    std::string name;  ///< Not yet escaped.
    Cost cost;
    bool is_overhead = false;
};

/// Whether a row of a table is overhead, and its name.
using CostLabel = std::pair<bool, std::string>;

/// The row that a purpose belongs to in each table.
struct CostLabels {
    explicit CostLabels(const Purpose& purpose);

    CostLabel by_class;
    CostLabel by_property;
    CostLabel by_rpc;
};

/// A ledger's costs in four tables, each of which adds up to `total`.
struct CostReport {
    explicit CostReport(const Ledger& ledger);

    std::string file;
    std::uint64_t first_tick = 0;
    std::uint64_t last_tick = 0;
    double seconds = 0;  ///< Zero if the tick rate is not known.
    Cost total;
    Cost packets;
    std::vector<CostRow> classes;
    std::vector<CostRow> properties;
    std::vector<CostRow> rpcs;
    const std::map<std::uint32_t, ConnectionCost>& connections;
};

/// Past `top` rows, a table's smaller rows are merged into one.
void print_costs(const CostReport& report, std::size_t top, Terminal& terminal);
Value costs_as_json(const CostReport& report);

}  // namespace sheaf::trace
