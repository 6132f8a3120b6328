#include "diff/side.hpp"

#include "read/trace_reader.hpp"

#include <algorithm>

namespace sheaf::trace {
namespace {

void take_decision(Side& side, const Event& decision) {
    const std::string_view about = decision.text("about");
    const std::string_view state = decision.text("state");
    if (about == "schedule" && state != "clear") {
        side.held_back[decision.guid] = decision;
    } else if (about == "schedule" || (about == "relevance" && state != "relevant")) {
        side.held_back.erase(decision.guid);
    } else if (about == "visibility") {
        const std::pair key(decision.guid, std::string(decision.text("property")));
        side.hidden.erase(key);
        if (state == "hidden") side.hidden.insert(key);
    }
}

void take_local_write(Side& side, const Event& event) {
    const std::tuple key(event.guid, std::string(event.text("path")), std::string(event.text("property")));
    side.local_writes.erase(key);
    if (event.name == "local_write") side.local_writes.emplace(key, event);
}

void take_event(Side& side, const Event& event) {
    if (event.name == "local_write" || event.name == "local_write_ended") take_local_write(side, event);
    if (event.name == "reloaded") side.local_writes.clear();
    if (event.type == "connection") side.player = event.text("name");
    if (event.type == "decision") take_decision(side, event);
    if (event.name == "packet_acked") side.packets_acked.insert(event.natural("packet"));
    if (event.name == "reloaded" && event.natural("packet") != 0) {
        side.reloads.insert(event.natural("packet"));
        side.held_back.clear();
        side.hidden.clear();
    }
    if (event.type != "packet") return;
    if (event.text("dir") == "send") {
        side.packets_sent.insert(event.natural("packet"));
    } else {
        side.received.try_emplace(event.natural("packet"));
    }
}

/// A channel that has sent nothing goes with its actor, and has no close.
void forget_if_gone(Side& side, const Event& event) {
    if (event.type == "object" && event.text("state") == "gone") side.held_back.erase(event.guid);
}

void take_bunch(Side& side, Bunch bunch, std::string hex) {
    if (bunch.sent) side.packets_sent.insert(bunch.packet);
    if (bunch.close != CloseReason::none) side.held_back.erase(bunch.actor);
    if (!bunch.was_on_wire()) return;
    std::vector<SeenBunch>& list = bunch.sent ? side.sent : side.received[bunch.packet];
    list.push_back({std::move(bunch), std::move(hex)});
}

}  // namespace

void take_record(Side& side, Record record) {
    if (auto* bunch = std::get_if<Bunch>(&record.content)) {
        side.last_tick = std::max(side.last_tick, bunch->tick);
        take_bunch(side, std::move(*bunch), std::move(record.wire.hex));
    } else if (const auto* event = std::get_if<Event>(&record.content)) {
        // A client only estimates the ticks of its own events, and goes on counting once the server has gone.
        if (event->type != "event") side.last_tick = std::max(side.last_tick, event->tick);
        take_event(side, *event);
    }
}

std::optional<Side> read_side(const std::string& file, std::optional<std::uint32_t> connection, Terminal& terminal,
                              ExitCode& code) {
    TraceReader reader(file, terminal, {.keeps_json = false, .reads_layouts = true, .one_match = true});
    Side side;
    side.connection = connection.value_or(0);
    const char* wrong_role =
        connection ? ": it is a client's trace, not a server's" : ": it is a server's trace, not a client's";
    while (std::optional<Record> record = reader.next()) {
        const auto* bunch = std::get_if<Bunch>(&record->content);
        const auto* event = std::get_if<Event>(&record->content);
        if (bunch == nullptr && event == nullptr) {
            side.header = std::get<Header>(record->content);
            if (side.header.role != (connection ? "proxy" : "authority")) continue;
            terminal.complain(reader.name() + wrong_role);
            code = ExitCode::bad_input;
            return std::nullopt;
        }
        const std::uint32_t id = bunch != nullptr ? bunch->connection : event->connection;
        if (!connection && side.connection == 0) side.connection = id;
        if (id == side.connection || id == 0) side.names.learn(record->content);
        if (event != nullptr) forget_if_gone(side, *event);
        if (id == side.connection) take_record(side, std::move(*record));
    }
    code = std::max(code, reader.finish());
    if (reader.is_refused()) return std::nullopt;
    side.is_whole = reader.is_whole();
    return side;
}

}  // namespace sheaf::trace
