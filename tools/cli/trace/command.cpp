#include "command.hpp"

#include <optional>

namespace sheaf::trace {
namespace {

TakeValue store_text(std::string& value) {
    return [&value](const std::string& text) {
        value = text;
        return std::string();
    };
}

TakeValue append_text(std::vector<std::string>& values) {
    return [&values](const std::string& text) {
        values.push_back(text);
        return std::string();
    };
}

/// The parser's own conversion would take -1, and read 010 as octal.
std::string take_number(const std::string& text, std::uint64_t& value) {
    value = parse_natural(text).value_or(0);
    return value > 0 ? "" : "'" + text + "' is not a whole number from 1 up";
}

}  // namespace

void Command::argument(std::string label, std::string text, std::string& value) {
    add({Parameter::Kind::argument, std::move(label), "", std::move(text), store_text(value)});
}

void Command::arguments(std::string label, std::string text, std::vector<std::string>& values) {
    add({Parameter::Kind::arguments, std::move(label), "", std::move(text), append_text(values)});
}

void Command::flag(std::string label, std::string text, bool& value) {
    add({Parameter::Kind::flag, std::move(label), "", std::move(text), [&value](const std::string&) {
             value = true;
             return std::string();
         }});
}

void Command::option(std::string label, std::string value_name, std::string text, std::string& value) {
    add({Parameter::Kind::option, std::move(label), std::move(value_name), std::move(text), store_text(value)});
}

void Command::option(std::string label, std::string value_name, std::string text, std::uint64_t& value) {
    add({Parameter::Kind::option, std::move(label), std::move(value_name), std::move(text),
         [&value](const std::string& number) { return take_number(number, value); }});
}

void Command::ticks_option(TickRange& ticks) {
    add({Parameter::Kind::option, "--ticks", "RANGE", "Only these ticks: 5, 10..20, 10.. or ..20",
         [&ticks](const std::string& text) {
             const std::optional<TickRange> range = parse_tick_range(text);
             ticks = range.value_or(TickRange{});
             return range ? "" : "'" + text + "' is not like 5, 10..20, 10.. or ..20";
         }});
}

void Command::connection_option(Filter& filter) {
    add({Parameter::Kind::list, "--conn", "N", "Only this connection",
         [&filter](const std::string& text) { return take_number(text, filter.connections.emplace_back()); }});
}

void Command::subject_options(Filter& filter) {
    add({Parameter::Kind::list, "--guid", "N", "Only what mentions this GUID", [&filter](const std::string& text) {
             return take_number(text.substr(text.starts_with('#') ? 1 : 0), filter.guids.emplace_back());
         }});
    add({Parameter::Kind::list, "--class", "NAME", "Only what concerns an object of this class",
         append_text(filter.classes)});
}

}  // namespace sheaf::trace
