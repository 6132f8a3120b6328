#include "stats/report.hpp"

#include "text_table.hpp"
#include "wording.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace sheaf::trace {
namespace {

using CostGroups = std::map<CostLabel, Cost>;

/// Largest first, and overhead last.
std::vector<CostRow> ranked_rows(const CostGroups& groups) {
    std::multimap<std::pair<bool, std::uint64_t>, CostRow> ranked;
    for (const auto& [key, cost] : groups)
        ranked.emplace(std::pair(key.first, ~cost.bits()), CostRow{key.second, cost, key.first});
    std::vector<CostRow> rows;
    rows.reserve(ranked.size());
    for (auto& [rank, row] : ranked) rows.push_back(std::move(row));
    return rows;
}

std::vector<CostRow> top_rows(const std::vector<CostRow>& rows, std::size_t top) {
    std::vector<CostRow> shown;
    std::size_t merged = 0;
    for (const CostRow& row : rows) {
        if (row.is_overhead || shown.size() <= top) {
            shown.push_back(row);
            continue;
        }
        shown.back().cost += row.cost;
        shown.back().name = fmt::format("… {} more", ++merged + 1);
    }
    return shown;
}

/// Turns bits into whole bytes in such a way that a column still adds up.
class ByteColumn {
public:
    std::string next(std::uint64_t bits) {
        const std::uint64_t before = (sum_ + 4) / 8;
        sum_ += bits;
        return bits == 0 ? "" : with_commas((sum_ + 4) / 8 - before);
    }

private:
    std::uint64_t sum_ = 0;
};

std::string percentage(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? "" : fmt::format("{:.1f}%", 100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

void print_cost_table(const char* title, const std::vector<CostRow>& rows, const Cost& total, Terminal& terminal) {
    TextTable table(
        {{title}, {"sent", true}, {"received", true}, {"share", true}, {"times", true}, {"bits each", true}});
    ByteColumn sent;
    ByteColumn received;
    for (const auto& [name, cost, is_overhead] : rows) {
        const bool has_count = !is_overhead && cost.count > 0;
        table.add({is_overhead ? "(" + name + ")" : detail::json_escaped(name), sent.next(cost.sent_bits),
                   received.next(cost.received_bits), percentage(cost.bits(), total.bits()),
                   has_count ? with_commas(cost.count) : "",
                   has_count ? fmt::format("{:.1f}", static_cast<double>(cost.bits()) / static_cast<double>(cost.count))
                             : ""},
                  is_overhead ? Tint::faint : Tint::plain);
    }
    table.add({"total", ByteColumn().next(total.sent_bits), ByteColumn().next(total.received_bits), "", "", ""},
              Tint::bold);
    terminal.print("");
    table.print(terminal);
}

void print_connection_costs(const CostReport& report, Terminal& terminal) {
    TextTable table({{"bytes by connection"},
                     {"sent", true},
                     {"received", true},
                     {"share", true},
                     {"packets sent", true},
                     {"lost", true},
                     {"sent a second", true},
                     {"received a second", true}});
    const auto rate = [&](std::uint64_t bits) {
        return report.seconds > 0 ? with_commas(static_cast<std::uint64_t>(
                                        std::min(static_cast<double>(bits) / 8 / report.seconds, 1e18)))
                                  : "";
    };
    ByteColumn sent;
    ByteColumn received;
    for (const auto& [id, each] : report.connections) {
        table.add({fmt::format("{} {}", id, detail::json_escaped(each.player)), sent.next(each.spent.sent_bits),
                   received.next(each.spent.received_bits), percentage(each.spent.bits(), report.total.bits()),
                   with_commas(each.packets_sent), with_commas(each.packets_lost), rate(each.spent.sent_bits),
                   rate(each.spent.received_bits)});
    }
    table.add({"total", ByteColumn().next(report.total.sent_bits), ByteColumn().next(report.total.received_bits), "",
               "", "", rate(report.total.sent_bits), rate(report.total.received_bits)},
              Tint::bold);
    terminal.print("");
    table.print(terminal);
}

Value cost_json(Value::Record members, const Cost& cost) {
    members.push_back({"sent_bits", {cost.sent_bits}});
    members.push_back({"received_bits", {cost.received_bits}});
    return {std::move(members)};
}

Value cost_rows_json(const std::vector<CostRow>& rows) {
    Value::List list;
    for (const auto& [name, cost, is_overhead] : rows) {
        Value::Record members{{"name", {name}}, {"overhead", {is_overhead}}};
        if (!is_overhead && cost.count > 0) members.push_back({"times", {cost.count}});
        list.push_back(cost_json(std::move(members), cost));
    }
    return {std::move(list)};
}

}  // namespace

CostLabels::CostLabels(const Purpose& purpose) {
    using Kind = Purpose::Kind;
    const bool is_overhead = purpose.kind == Kind::overhead;
    const bool is_property = purpose.kind == Kind::property;
    const bool is_rpc = purpose.kind == Kind::rpc;
    const std::string member = purpose.class_name + "." + purpose.name;
    by_class = {is_overhead, is_overhead ? purpose.name : purpose.class_name};
    by_property = {!is_property, is_property ? member : is_rpc ? "RPCs" : purpose.name};
    by_rpc = {!is_rpc, is_rpc ? member : is_property ? "properties" : "overhead"};
}

CostReport::CostReport(const Ledger& ledger) : connections(ledger.connections()) {
    CostGroups by_class;
    CostGroups by_property;
    CostGroups by_rpc;
    for (const auto& [purpose, cost] : ledger.purposes()) {
        const CostLabels labels(purpose);
        by_class[labels.by_class] += {cost.sent_bits, cost.received_bits, 0};
        by_property[labels.by_property] += cost;
        by_rpc[labels.by_rpc] += cost;
        total += cost;
    }
    for (const auto& [id, connection] : connections) packets += connection.packets;
    classes = ranked_rows(by_class);
    properties = ranked_rows(by_property);
    rpcs = ranked_rows(by_rpc);
}

void print_costs(const CostReport& report, std::size_t top, Terminal& terminal) {
    terminal.print(fmt::format(
        "{}: {} in {}, ticks {} to {}{}", terminal.tinted(Tint::bold, detail::json_escaped(report.file)),
        amount((report.total.bits() + 7) / 8, "byte"), amount(report.packets.count, "packet"), report.first_tick,
        report.last_tick, report.seconds > 0 ? fmt::format(" ({:.1f} s)", report.seconds) : ""));
    print_connection_costs(report, terminal);
    print_cost_table("bytes by class", top_rows(report.classes, top), report.total, terminal);
    print_cost_table("bytes by property", top_rows(report.properties, top), report.total, terminal);
    print_cost_table("bytes by RPC", top_rows(report.rpcs, top), report.total, terminal);
}

Value costs_as_json(const CostReport& report) {
    Value::List connections;
    for (const auto& [id, each] : report.connections) {
        connections.push_back(cost_json({{"conn", {std::uint64_t{id}}},
                                         {"name", {each.player}},
                                         {"packets_sent", {each.packets_sent}},
                                         {"packets_lost", {each.packets_lost}}},
                                        each.spent));
    }
    return {Value::Record{{"first_tick", {report.first_tick}},
                          {"last_tick", {report.last_tick}},
                          {"packets", cost_json({{"count", {report.packets.count}}}, report.packets)},
                          {"connections", {std::move(connections)}},
                          {"classes", cost_rows_json(report.classes)},
                          {"properties", cost_rows_json(report.properties)},
                          {"rpcs", cost_rows_json(report.rpcs)}}};
}

}  // namespace sheaf::trace
