#include "show/tree_view.hpp"
#include "show/value_text.hpp"
#include "wording.hpp"

#include <sheaf/observers/json.hpp>
#include <sheaf/observers/trace_record.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace sheaf::trace {
namespace {

std::string bits_text(std::size_t bits) {
    return fmt::format("{} {}", bits, bits == 1 ? "bit" : "bits");
}

bool carries_only_calls(const Bunch& bunch) {
    return !bunch.blocks.empty() && std::ranges::all_of(bunch.blocks, [](const Block& block) {
        return block.kind == BlockKind::update && block.properties.empty() && !block.calls.empty();
    });
}

std::string bunch_verb(const Bunch& bunch, const Terminal& terminal) {
    const std::string open = terminal.tinted(Tint::green, "open");
    if (bunch.close == CloseReason::none) return bunch.open ? open : carries_only_calls(bunch) ? "call" : "update";
    const std::string close = terminal.tinted(Tint::red, fmt::format("close ({})", name_of(bunch.close)));
    return bunch.open ? open + " and " + close : close;
}

/// As in `3 to buy: 25`. Nothing unless the call answers a request, with its id, its result and its error.
std::optional<std::string> answer_text(const detail::TracedCall& call, std::size_t max_bytes) {
    constexpr std::string_view suffix = ":answer";
    const auto* parts = call.arguments.as<Value::List>();
    if (!call.name.ends_with(suffix) || parts == nullptr || parts->size() != 3) return std::nullopt;
    const bool has_failed = (*parts)[1] == Value{} && parts->back() != Value{std::string()};
    return fmt::format("{} to {}: {}{}", value_text(parts->front(), max_bytes),
                       detail::json_escaped(call.name.substr(0, call.name.size() - suffix.size())),
                       has_failed ? "error " : "", value_text((*parts)[has_failed ? 2 : 1], max_bytes));
}

/// As in `not relevant` for `not_relevant`.
std::string as_words(std::string_view name) {
    std::string words = detail::json_escaped(name);
    std::ranges::replace(words, '_', ' ');
    return words;
}

Tint tint_of_state(std::string_view state) {
    constexpr std::array good{"relevant", "visible", "clear", "resolved", "joined", "exists", "on"};
    return std::ranges::find(good, state) != good.end() ? Tint::green : Tint::yellow;
}

bool is_in_note_headline(const Event& note, std::string_view member) {
    constexpr std::array members{"conn", "guid", "path", "about", "state", "property", "properties", "outer", "actor"};
    return std::ranges::find(members, member) != members.end() || (note.type == "connection" && member == "name");
}

}  // namespace

std::string TreeView::place(std::uint32_t connection, NetGuid guid, NetGuid within) const {
    const std::string number = terminal_.tinted(Tint::cyan, fmt::format("#{}", guid.value));
    const std::string path = names_.path_of(connection, guid, within);
    return path.empty() ? number : number + " " + detail::json_escaped(path);
}

std::string TreeView::object(std::uint32_t connection, NetGuid guid, NetGuid within) const {
    const std::string_view class_name = names_.class_of(connection, guid);
    std::string text = place(connection, guid, within);
    const std::string escaped = detail::json_escaped(class_name);
    if (class_name.empty() || text.ends_with(fmt::format("{}_{}", escaped, guid.value))) return text;
    return fmt::format("{} ({})", text, escaped);
}

std::string TreeView::tick(std::uint64_t number) const {
    return terminal_.tinted(Tint::bold, fmt::format("tick {}", number));
}

void TreeView::print(std::string_view file, const Header& header) {
    std::string line = terminal_.tinted(Tint::bold, detail::json_escaped(file)) + ": ";
    line += header.role == "authority" ? "server" : header.role == "proxy" ? "client" : "trace";
    if (!header.client.empty()) line += " " + value_text({header.client}, max_value_bytes_);
    if (header.tick_rate != Value{}) line += fmt::format(", {} Hz", value_text(header.tick_rate, max_value_bytes_));
    if (!header.version.empty()) line += ", Sheaf " + detail::json_escaped(header.version);
    if (header.began_at > 0) line += fmt::format(", from tick {}", header.began_at);
    if (!header.filter.empty()) line += ", filtered by " + value_text({header.filter}, max_value_bytes_);
    terminal_.print(line);
}

void TreeView::print(const Event& event) {
    if (event.type != "event") return print_note(event);
    if (event.name == "rpc_refused") return print_refusal(event);
    const bool is_trouble = event.name == "packet_lost" || event.name == "rpc_threw";
    std::string line =
        fmt::format("{}  {}", tick(event.tick),
                    terminal_.tinted(is_trouble ? Tint::red : Tint::yellow, detail::json_escaped(event.name)));
    if (event.guid) {
        line += "  " + object(event.connection, event.guid);
    } else if (!event.class_name.empty()) {
        line += "  " + detail::json_escaped(event.class_name);
    }
    for (const auto& [name, value] : event.fields) {
        if (value == Value{} || (event.guid && (name == "guid" || name == "path"))) continue;
        const auto* number = is_guid_member(name) ? value.as<std::uint64_t>() : nullptr;
        if (number != nullptr && *number == 0) continue;
        line += fmt::format("  {} ", faint(detail::json_escaped(name)));
        if (number == nullptr) {
            line += value_text(value, max_value_bytes_);
        } else if (NetGuid{*number} == event.outer) {
            // Its path is the start of the one just shown.
            line += terminal_.tinted(Tint::cyan, fmt::format("#{}", *number));
        } else {
            line += place(event.connection, {*number});
        }
    }
    terminal_.print(line);
}

void TreeView::print_refusal(const Event& refusal) {
    std::string target =
        detail::json_escaped(refusal.text("path").empty() ? refusal.text("name") : refusal.text("path"));
    if (refusal.guid) target = object(refusal.connection, refusal.guid);
    // The server cannot name a call whose object it no longer has.
    const std::string rpc = detail::json_escaped(refusal.text("rpc"));
    terminal_.print(fmt::format("{}  {}  {}{}{} was refused: {}", tick(refusal.tick),
                                terminal_.tinted(Tint::red, refusal.name),
                                refusal.connection != 0 ? faint(fmt::format("conn {}  ", refusal.connection)) : "",
                                rpc.empty() ? "a call" : "the call " + rpc, target.empty() ? "" : " on " + target,
                                detail::json_escaped(refusal.text("reason"))));
}

void TreeView::print(const Bunch& bunch) {
    terminal_.print(headline(bunch));
    Outline outline;
    add_exports(outline, bunch);
    add_spawn(outline, bunch);
    add_blocks(outline, bunch);
    outline.print(terminal_);
}

std::string TreeView::headline(const Bunch& bunch) const {
    std::string notes = bits_text(bunch.bits);
    if (bunch.channel) notes += fmt::format(", channel {}", *bunch.channel);
    if (bunch.reliable) notes += ", reliable";
    if (bunch.part) notes += fmt::format(", part {} of {}", bunch.part->index + 1, bunch.part->count);
    if (bunch.joint) {
        notes += fmt::format(", {} joint {} of {}", bunch.joint->is_applied ? "applied with" : "in", bunch.joint->id,
                             amount(bunch.joint->parts, "bunch"));
    }
    for (const std::string& kind : bunch.group_kinds)
        notes += fmt::format(", in its {}", kind.empty() ? "group" : detail::json_escaped(kind));
    if (bunch.superseded) notes += ", superseded";
    return fmt::format(
        "{}  {}  {} {}  {}", tick(bunch.tick),
        faint(fmt::format("{} conn {} packet {}", bunch.sent ? "send" : "recv", bunch.connection, bunch.packet)),
        bunch_verb(bunch, terminal_), bunch.actor ? object(bunch.connection, bunch.actor) : "(actor not yet known)",
        faint(notes));
}

void TreeView::add_exports(Outline& outline, const Bunch& bunch) const {
    for (const detail::TracedExport& entry : bunch.exports) {
        std::string line = faint("export ") + place(bunch.connection, entry.guid);
        if (entry.guid == NetGuid::by_path()) line += " " + detail::json_escaped(entry.name);
        outline.add(Outline::root, line);
    }
}

void TreeView::add_spawn(Outline& outline, const Bunch& bunch) const {
    if (!bunch.archetype) return;
    std::string line =
        fmt::format("{} from {}", terminal_.tinted(Tint::green, "spawn"), place(bunch.connection, bunch.archetype));
    if (bunch.level) line += " in " + place(bunch.connection, bunch.level);
    if (bunch.spawn_key) line += faint(fmt::format("  spawn key {}", *bunch.spawn_key));
    add_values(outline, outline.add(Outline::root, line), bunch.spawn);
}

void TreeView::add_blocks(Outline& outline, const Bunch& bunch) const {
    constexpr int max_outers_between = 64;
    std::map<NetGuid, Outline::Node> shown;
    for (const Block& block : bunch.blocks) {
        // It hangs under the nearest of its outers that has a block before it.
        NetGuid outer = names_.outer_of(bunch.connection, block.guid);
        for (int i = 0; outer && !shown.contains(outer) && i < max_outers_between; ++i) {
            outer = names_.outer_of(bunch.connection, outer);
        }
        const auto parent = shown.find(outer);
        const NetGuid within = block.guid == bunch.actor ? names_.outer_of(bunch.connection, bunch.actor)
                               : parent != shown.end()   ? outer
                                                         : bunch.actor;
        const Outline::Node node =
            outline.add(parent != shown.end() ? parent->second : Outline::root, block_line(bunch, block, within));
        if (block.guid) shown[block.guid] = node;
        add_values(outline, node, block.properties);
        for (const detail::TracedCall& call : block.calls) outline.add(node, call_line(call));
    }
}

std::string TreeView::block_line(const Bunch& bunch, const Block& block, NetGuid parent) const {
    std::string verb;
    std::string notes = bits_text(block.bits);
    if (block.kind == BlockKind::create) {
        verb = terminal_.tinted(Tint::green, "create ");
        notes += block.outer ? fmt::format(", outer #{}", block.outer.value) : ", actor is outer";
        if (block.has_moved) notes += ", moved here";
    }
    if (block.kind == BlockKind::bind) verb = terminal_.tinted(Tint::green, "bind ");
    if (block.kind == BlockKind::remove) verb = terminal_.tinted(Tint::red, block.is_hidden ? "take away " : "delete ");
    return fmt::format("{}{}  {}", verb, object(bunch.connection, block.guid, parent), faint(notes));
}

std::string TreeView::call_line(const detail::TracedCall& call) const {
    if (const std::optional<std::string> answer = answer_text(call, max_value_bytes_))
        return terminal_.tinted(Tint::magenta, "answer ") + *answer;
    const std::string list = value_text(call.arguments, max_value_bytes_);
    const std::string verb = call.request ? fmt::format("request {} ", *call.request) : "rpc ";
    return fmt::format("{}{}({}){}", terminal_.tinted(Tint::magenta, verb), detail::json_escaped(call.name),
                       list.substr(1, list.size() - 2), faint(call.reliable && !call.request ? "  reliable" : ""));
}

void TreeView::add_values(Outline& outline, Outline::Node parent, const Value::Record& values) const {
    for (const auto& [name, value] : values) {
        outline.add(parent, fmt::format("{} = {}", detail::json_escaped(name), value_text(value, max_value_bytes_)));
    }
}

void TreeView::print_note(const Event& note) {
    std::string line = tick(note.tick) + "  ";
    if (note.type == "packet") {
        const std::uint64_t filtered = note.natural("filtered");
        terminal_.print(
            line + faint(fmt::format("{} conn {} packet {}  {}, {} of overhead{}", as_words(note.text("dir")),
                                     note.connection, note.natural("packet"), amount(note.natural("bytes"), "byte"),
                                     amount(note.natural("overhead"), "bit"),
                                     filtered > 0 ? ", " + amount(filtered, "bit") + " filtered out" : "")));
        return;
    }
    if (note.find("conn") != nullptr) line += faint(fmt::format("conn {}  ", note.connection));
    const std::string_view state = note.text("state");
    line += as_words(note.type == "decision" ? note.text("about") : note.type);
    if (note.type == "connection") line += " " + value_text({std::string(note.text("name"))}, max_value_bytes_);
    if (!state.empty()) line += ": " + terminal_.tinted(tint_of_state(state), as_words(state));
    if (note.guid) {
        line += "  " + object(note.connection, note.guid);
    } else if (!note.text("path").empty()) {
        line +=
            fmt::format("  {} ({})", detail::json_escaped(note.text("path")), detail::json_escaped(note.class_name));
    }
    if (!note.text("property").empty()) line += " ." + detail::json_escaped(note.text("property"));
    terminal_.print(line + note_details(note));

    const Value* properties = note.find("properties");
    if (properties == nullptr || properties->as<Value::Record>() == nullptr) return;
    Outline outline;
    add_values(outline, Outline::root, *properties->as<Value::Record>());
    outline.print(terminal_);
}

std::string TreeView::note_details(const Event& note) const {
    std::string details;
    for (const auto& [name, value] : note.fields) {
        if (is_in_note_headline(note, name) || value == Value{} || (name == "replicates" && value == Value{true}))
            continue;
        const auto* guid = name == "target" || name == "leader" ? value.as<std::uint64_t>() : nullptr;
        details += fmt::format("  {} {}", faint(as_words(name)),
                               guid != nullptr ? place(note.connection, {*guid}) : value_text(value, max_value_bytes_));
    }
    return details;
}

}  // namespace sheaf::trace
