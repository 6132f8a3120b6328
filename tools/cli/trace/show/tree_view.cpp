#include "show/tree_view.hpp"

#include "show/value_text.hpp"

#include <sheaf/observers/json.hpp>

#include <fmt/core.h>

namespace sheaf::trace {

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
    const bool is_trouble = event.name == "packet_lost" || event.name == "rpc_refused";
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

}  // namespace sheaf::trace
