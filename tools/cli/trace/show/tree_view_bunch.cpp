#include "show/tree_view.hpp"
#include "show/value_text.hpp"

#include <sheaf/observers/json.hpp>
#include <sheaf/observers/trace_format.hpp>

#include <fmt/core.h>

#include <algorithm>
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

}  // namespace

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
    }
    if (block.kind == BlockKind::bind) verb = terminal_.tinted(Tint::green, "bind ");
    if (block.kind == BlockKind::remove) verb = terminal_.tinted(Tint::red, "delete ");
    return fmt::format("{}{}  {}", verb, object(bunch.connection, block.guid, parent), faint(notes));
}

std::string TreeView::call_line(const detail::TracedCall& call) const {
    const std::string list = value_text(call.arguments, max_value_bytes_);
    return fmt::format("{}{}({}){}", terminal_.tinted(Tint::magenta, "rpc "), detail::json_escaped(call.name),
                       list.substr(1, list.size() - 2), faint(call.reliable ? "  reliable" : ""));
}

void TreeView::add_values(Outline& outline, Outline::Node parent, const Value::Record& values) const {
    for (const auto& [name, value] : values) {
        outline.add(parent, fmt::format("{} = {}", detail::json_escaped(name), value_text(value, max_value_bytes_)));
    }
}

}  // namespace sheaf::trace
