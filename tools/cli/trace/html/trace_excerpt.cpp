#include "html/trace_excerpt.hpp"

#include <algorithm>
#include <optional>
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

}  // namespace

TraceExcerpt::TraceExcerpt(TickRange ticks, PageFile& page)
    : ticks_(ticks), page_(page), history_(names_, [this](GraphEdit edit) { take_edit(std::move(edit)); }) {}

void TraceExcerpt::take(Record record) {
    names_.learn(record.content);
    const std::optional<std::uint64_t> tick = tick_of_content(record.content);
    if (!tick) {
        page_.add(std::move(record.json));
        return;
    }
    tick_ = std::max(tick_, *tick);
    if (tick_ >= ticks_.first) write_earlier_graph();
    if (is_in_range(*tick) && !std::exchange(has_records_, true)) {
        page_.add({Value::Record{{"type", {std::string("start")}}, {"tick", {*tick}}}});
    }
    if (tick_ <= ticks_.last) history_.take(tick_, record.content);

    if (const auto* bunch = std::get_if<Bunch>(&record.content)) {
        if (!is_in_range(*tick)) return;
        write_names(*bunch);
    } else if (!is_wanted(std::get<Event>(record.content))) {
        return;
    }
    page_.add(std::move(record.json));
}

void TraceExcerpt::finish() {
    write_earlier_graph();
}

bool TraceExcerpt::is_complete() const {
    return tick_ > ticks_.last && tick_ - ticks_.last > status_horizon_ticks;
}

bool TraceExcerpt::is_wanted(const Event& event) const {
    if (event.name == "packet_acked" || event.name == "packet_lost") return event.tick >= ticks_.first;
    if (event.type == "connection" || event.type == "tracing") return event.tick <= ticks_.last;
    return (event.type == "packet" || event.name == "rpc_refused") && is_in_range(event.tick);
}

void TraceExcerpt::take_edit(GraphEdit edit) {
    if (tick_ < ticks_.first) {
        earlier_graph_.apply(std::move(edit));
    } else {
        page_.add(std::move(edit).to_record());
    }
}

void TraceExcerpt::write_earlier_graph() {
    earlier_graph_.drain([this](GraphEdit edit) { page_.add(std::move(edit).to_record()); });
}

void TraceExcerpt::write_names(const Bunch& bunch) {
    const auto write_name = [&](NetGuid guid) {
        if (named_.contains(guid)) return;
        std::string path = names_.path_of(bunch.connection, guid);
        if (path.empty()) return;
        named_.insert(guid);
        page_.add({Value::Record{{"type", {std::string("name")}},
                                 {"guid", {guid.value}},
                                 {"path", {std::move(path)}},
                                 {"class", {std::string(names_.class_of(bunch.connection, guid))}}}});
    };
    for (const NetGuid guid : {bunch.actor, bunch.archetype, bunch.level}) write_name(guid);
    for (const detail::TracedExport& entry : bunch.exports) write_name(entry.guid);
    for (const Block& block : bunch.blocks) write_name(block.guid);
}

}  // namespace sheaf::trace
