#include "html/trace_excerpt.hpp"

#include "stats/report.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

namespace sheaf::trace {
namespace {

/// A packet's delivery status is known some time after it is sent. This far exceeds any connection time-out.
constexpr std::uint64_t status_horizon_ticks = 2000;

std::optional<std::uint64_t> tick_of_content(const Content& content) {
    if (const auto* bunch = std::get_if<Bunch>(&content)) return bunch->tick;
    if (const auto* event = std::get_if<Event>(&content)) return event->tick;
    return std::nullopt;
}

/// The events that the page lists beside a tick's packets.
bool is_incident(std::string_view name) {
    constexpr std::array names{"rpc_refused", "rpc_threw", "local_write", "local_write_ended", "corrected", "reloaded"};
    return std::ranges::find(names, name) != names.end();
}

Value cost_row_name(const CostLabel& label) {
    return {label.first ? "(" + label.second + ")" : label.second};
}

}  // namespace

TraceExcerpt::TraceExcerpt(const std::string& name, TickRange ticks, PageSink page)
    : ticks_(ticks), page_(std::move(page)), history_(names_, [this](GraphEdit edit) { take_edit(std::move(edit)); }) {
    page_({Value::Record{{"type", {std::string("file")}}, {"name", {name}}}});
}

void TraceExcerpt::take(Record& record) {
    names_.learn(record.content);
    const std::optional<std::uint64_t> tick = tick_of_content(record.content);
    if (!tick) {
        is_client_ = std::get<Header>(record.content).role == "proxy";
        page_(std::move(record.json));
        return;
    }
    // A client dates what it does itself by its estimate of the server's tick, which runs ahead of what it has read.
    const auto* event = std::get_if<Event>(&record.content);
    if (!is_client_ || event == nullptr || event->type == "packet") tick_ = std::max(tick_, *tick);
    if (tick_ >= ticks_.first) write_earlier_graph();
    if (is_in_range(*tick) && !std::exchange(has_records_, true)) {
        page_({Value::Record{{"type", {std::string("start")}}, {"tick", {*tick}}}});
    }
    const bool is_own_doing = event != nullptr && (event->type == "object" || event->name.starts_with("local_write"));
    const std::uint64_t edit_tick = is_own_doing ? std::max(tick_, *tick) : tick_;
    if (edit_tick <= ticks_.last) history_.take(edit_tick, record.content);

    if (const auto* bunch = std::get_if<Bunch>(&record.content)) {
        if (!is_in_range(*tick)) return;
        write_names(*bunch);
        attach_charges(*bunch, record);
    } else if (!is_wanted(*event)) {
        return;
    }
    page_(std::move(record.json));
}

void TraceExcerpt::finish() {
    write_earlier_graph();
    // The page must know how far the trace goes, though its last ticks may have nothing to show.
    page_({Value::Record{{"type", {std::string("end")}}, {"tick", {std::min(tick_, ticks_.last)}}}});
}

bool TraceExcerpt::is_complete() const {
    return tick_ > ticks_.last && tick_ - ticks_.last > status_horizon_ticks;
}

bool TraceExcerpt::is_wanted(const Event& event) const {
    if (event.name == "packet_acked" || event.name == "packet_lost") return event.tick >= ticks_.first;
    // Who is there, and what the trace has missed, may have been settled before the range.
    if (event.type == "connection" || event.type == "tracing" || event.name.starts_with("player_"))
        return event.tick <= ticks_.last;
    return (event.type == "packet" || is_incident(event.name)) && is_in_range(event.tick);
}

void TraceExcerpt::take_edit(GraphEdit edit) {
    if (tick_ < ticks_.first) {
        earlier_graph_.apply(std::move(edit));
    } else {
        page_(std::move(edit).to_record());
    }
}

void TraceExcerpt::write_earlier_graph() {
    earlier_graph_.drain([this](GraphEdit edit) { page_(std::move(edit).to_record()); });
}

void TraceExcerpt::write_names(const Bunch& bunch) {
    const auto write_name = [&](NetGuid guid) {
        if (named_.contains(guid)) return;
        std::string path = names_.path_of(bunch.connection, guid);
        if (path.empty()) return;
        named_.insert(guid);
        page_({Value::Record{{"type", {std::string("name")}},
                             {"guid", {guid.value}},
                             {"path", {std::move(path)}},
                             {"class", {std::string(names_.class_of(bunch.connection, guid))}}}});
    };
    for (const NetGuid guid : {bunch.actor, bunch.archetype, bunch.level}) write_name(guid);
    for (const detail::TracedExport& entry : bunch.exports) write_name(entry.guid);
    for (const Block& block : bunch.blocks) write_name(block.guid);
}

void TraceExcerpt::attach_charges(const Bunch& bunch, Record& record) {
    const BunchCharges charges = itemise(bunch, record);
    Value::Record costs{{"wire", {numbered(charges.wire)}}};
    if (charges.part_bits > 0) costs.push_back({"part_bits", {charges.part_bits}});
    if (!charges.body.empty()) {
        costs.push_back({"body", {numbered(charges.body)}});
        costs.push_back({"body_bits", {charges.body_bits}});
    }
    std::get<Value::Record>(record.json.data).push_back({"costs", {std::move(costs)}});
}

Value::List TraceExcerpt::numbered(const std::vector<Charge>& charges) {
    Value::List numbers;
    for (const auto& [purpose, bits] : charges) {
        const auto [known, is_new] = purposes_.try_emplace(purpose, purposes_.size());
        if (is_new) {
            const CostLabels labels(purpose);
            page_({Value::Record{{"type", {std::string("purpose")}},
                                 {"class", cost_row_name(labels.by_class)},
                                 {"property", cost_row_name(labels.by_property)},
                                 {"rpc", cost_row_name(labels.by_rpc)}}});
        }
        numbers.push_back({known->second});
        numbers.push_back({bits});
    }
    return numbers;
}

}  // namespace sheaf::trace
