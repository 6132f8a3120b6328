#include "guids/guids.hpp"
#include "read/deliveries.hpp"
#include "read/trace_reader.hpp"
#include "text_table.hpp"
#include "wording.hpp"

#include <sheaf/observers/json.hpp>
#include <sheaf/observers/trace_record.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace sheaf::trace {
namespace {

struct GuidsOptions {
    std::string file;
    Filter filter;
    bool json = false;
};

/// How and when one connection learned of one GUID.
struct GuidHistory {
    std::string_view how;  ///< `export`, `spawn`, `create`, `bind` or `open`.
    std::uint64_t first_tick = 0;
    std::uint64_t times = 0;  ///< Zero if it was sent while the trace was not looking.
    std::optional<std::uint64_t> acked_tick;
    std::optional<std::uint64_t> ended_tick;
    std::string_view ending;
    std::optional<std::uint64_t> moved_tick{};  ///< Of its last move.
    NetGuid level{};                            ///< Of a spawned actor.
};

struct ConnectionMap {
    std::string player;
    bool is_receiver = false;
    std::map<NetGuid, GuidHistory> guids;
    std::map<NetGuid, std::pair<NetGuid, std::uint64_t>> places;  ///< Of subobjects: the actor, and the number in it.
    Deliveries deliveries;

    void take(const Bunch& bunch);
    void take(const Event& event);
    /// A subobject ends with its actor, if not before.
    const GuidHistory& ending_of(NetGuid guid) const;
};

std::string_view introduction_of(const Bunch& bunch, const Block& block) {
    if (block.kind == BlockKind::update) return bunch.archetype ? "spawn" : "open";
    return block.kind == BlockKind::create ? "create" : "bind";
}

void ConnectionMap::take(const Bunch& bunch) {
    is_receiver = !bunch.sent;
    if (bunch.sent) deliveries.sent(bunch);
    const auto note = [&](NetGuid guid, std::string_view how) -> GuidHistory& {
        GuidHistory& history = guids.try_emplace(guid, GuidHistory{how, bunch.tick}).first->second;
        if (history.how == how) ++history.times;
        return history;
    };
    const auto end = [&](NetGuid guid, std::string_view ending) {
        const auto known = guids.find(guid);
        if (known == guids.end() || known->second.ended_tick) return;
        known->second.ended_tick = bunch.tick;
        known->second.ending = ending;
    };
    for (const detail::TracedExport& entry : bunch.exports) note(entry.guid, "export");
    if (bunch.superseded) return;
    const std::set<NetGuid> removed = removed_guids(bunch);
    for (const Block& block : bunch.blocks) {
        // The actor that an object has left may say so after the one that it has moved to.
        const auto place = places.find(block.guid);
        if (place != places.end() && place->second.first != bunch.actor && removed.contains(block.guid)) continue;
        if (block.kind == BlockKind::remove) end(block.guid, block.is_hidden ? "hidden" : "deleted");
        if (!introduces(bunch, block)) continue;
        GuidHistory& history = note(block.guid, introduction_of(bunch, block));
        history.ended_tick.reset();
        if (block.guid == bunch.actor) {
            if (const NetGuid before = std::exchange(history.level, bunch.level); before && before != bunch.level)
                history.moved_tick = bunch.tick;
            continue;
        }
        const std::pair now(bunch.actor, block.number);
        if (place != places.end() && place->second != now) history.moved_tick = bunch.tick;
        places[block.guid] = now;
    }
    if (bunch.close != CloseReason::none) end(bunch.actor, detail::name_of(bunch.close));
}

void ConnectionMap::take(const Event& event) {
    if (event.type == "connection") player = event.text("name");
    if (event.type == "export") {
        GuidHistory& history = guids.try_emplace(event.guid, GuidHistory{"export", event.tick}).first->second;
        if (!history.acked_tick && event.flag("acked")) history.acked_tick = event.tick;
    }
    if (event.name == "reloaded") {
        deliveries = {};
        places.clear();
        for (auto& [guid, history] : guids) {
            if (history.ended_tick || history.how == "export") continue;
            history.ended_tick = event.tick;
            history.ending = "reload";
        }
    }
    if (!event.is_delivery_status()) return;
    for (const NetGuid guid : deliveries.on_delivery_status(event)) {
        const auto known = guids.find(guid);
        if (known != guids.end() && !known->second.acked_tick) known->second.acked_tick = event.tick;
    }
}

const GuidHistory& ConnectionMap::ending_of(NetGuid guid) const {
    const auto place = places.find(guid);
    const GuidHistory& own = guids.at(guid);
    if (own.ended_tick || place == places.end()) return own;
    const auto actor = guids.find(place->second.first);
    return actor != guids.end() ? actor->second : own;
}

std::vector<NetGuid> chosen_guids(std::uint32_t connection, const ConnectionMap& map, const GuidNames& names,
                                  const Filter& filter) {
    std::vector<NetGuid> chosen;
    for (const auto& [guid, history] : map.guids) {
        if (filter.accepts_place(history.first_tick, connection) && filter.accepts_object(connection, guid, names)) {
            chosen.push_back(guid);
        }
    }
    return chosen;
}

Value guid_json(std::uint32_t connection, const ConnectionMap& map, NetGuid guid, const GuidNames& names) {
    const GuidHistory& history = map.guids.at(guid);
    const GuidHistory& end = map.ending_of(guid);
    const std::string class_name(names.class_of(connection, guid));
    return {Value::Record{{"conn", {std::uint64_t{connection}}},
                          {"guid", {guid.value}},
                          {"static", {guid.is_static()}},
                          {"path", {names.path_of(connection, guid)}},
                          {"class", class_name.empty() ? Value{} : Value{class_name}},
                          {"outer", {names.outer_of(connection, guid).value}},
                          {"how", {std::string(history.how)}},
                          {"first", {history.first_tick}},
                          {"times", {history.times}},
                          {"acked", history.acked_tick ? Value{*history.acked_tick} : Value{}},
                          {"ended", end.ended_tick ? Value{*end.ended_tick} : Value{}},
                          {"ending", end.ended_tick ? Value{std::string(end.ending)} : Value{}},
                          {"moved", history.moved_tick ? Value{*history.moved_tick} : Value{}}}};
}

void print_guid_table(std::uint32_t connection, const ConnectionMap& map, const std::vector<NetGuid>& guids,
                      const GuidNames& names, Terminal& terminal) {
    const auto statics = static_cast<std::size_t>(std::ranges::count_if(guids, &NetGuid::is_static));
    const std::string player = map.player.empty() ? "" : " " + detail::to_json({map.player});
    terminal.print(fmt::format("{}: {}, {} static and {} dynamic",
                               terminal.tinted(Tint::bold, fmt::format("conn {}{}", connection, player)),
                               amount(guids.size(), "GUID"), statics, guids.size() - statics));
    std::vector<TextTable::Column> columns{{"guid", true},    {"parity"},      {"outer", true}, {"by"},
                                           {"at tick", true}, {"times", true}, {"acked", true}, {"moved", true},
                                           {"ended"},         {"path"}};
    TextTable table(columns);
    for (const NetGuid guid : guids) {
        const GuidHistory& history = map.guids.at(guid);
        const GuidHistory& end = map.ending_of(guid);
        const NetGuid outer = names.outer_of(connection, guid);
        std::vector<std::string> cells{fmt::format("#{}", guid.value),
                                       guid.is_static() ? "static" : "dynamic",
                                       outer ? fmt::format("#{}", outer.value) : "",
                                       std::string(history.how),
                                       fmt::format("{}{}", history.times == 0 ? "≤" : "", history.first_tick),
                                       history.times == 0 ? "" : std::to_string(history.times),
                                       history.acked_tick ? std::to_string(*history.acked_tick)
                                       : map.is_receiver  ? ""
                                                          : "never",
                                       history.moved_tick ? std::to_string(*history.moved_tick) : "",
                                       end.ended_tick ? fmt::format("{} {}", *end.ended_tick, end.ending) : "",
                                       detail::json_escaped(names.path_of(connection, guid))};
        const bool is_unacked = !map.is_receiver && !history.acked_tick;
        table.add(std::move(cells), is_unacked ? Tint::yellow : end.ended_tick ? Tint::faint : Tint::plain);
    }
    table.print(terminal);
}

ExitCode list_guids(const GuidsOptions& options, Terminal& terminal) {
    TraceReader reader(options.file, terminal, {.keeps_json = false, .one_match = true});
    GuidNames names;
    std::map<std::uint32_t, ConnectionMap> maps;
    while (const std::optional<Record> record = reader.next()) {
        names.learn(record->content);
        const auto* bunch = std::get_if<Bunch>(&record->content);
        if (bunch != nullptr && bunch->channel) maps[bunch->connection].take(*bunch);
        if (const auto* event = std::get_if<Event>(&record->content)) maps[event->connection].take(*event);
    }
    const ExitCode code = reader.finish();

    bool has_printed = false;
    for (const auto& [connection, map] : maps) {
        const std::vector<NetGuid> guids = chosen_guids(connection, map, names, options.filter);
        if (options.json) {
            for (const NetGuid guid : guids) terminal.print(detail::to_json(guid_json(connection, map, guid, names)));
        } else if (!guids.empty()) {
            if (std::exchange(has_printed, true)) terminal.print("");
            print_guid_table(connection, map, guids, names, terminal);
        }
    }
    if (!has_printed && !options.json && code == ExitCode::success) terminal.print("No GUID to show.");
    return code;
}

}  // namespace

Command guids_command() {
    Command command{"guids", "List each connection's package map",
                    "--ticks chooses by the tick in which a GUID was first sent."};
    GuidsOptions& options = command.runs(list_guids);
    command.argument("FILE", "A trace; - is standard input", options.file);
    command.ticks_option(options.filter.ticks);
    command.connection_option(options.filter);
    command.subject_options(options.filter);
    command.flag("--json", "Print one JSON object a GUID", options.json);
    return command;
}

}  // namespace sheaf::trace
