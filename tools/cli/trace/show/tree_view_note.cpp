#include "show/tree_view.hpp"
#include "show/value_text.hpp"
#include "wording.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace sheaf::trace {
namespace {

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
