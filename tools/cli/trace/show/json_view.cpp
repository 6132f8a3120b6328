#include "show/json_view.hpp"

#include <sheaf/observers/json.hpp>

#include <utility>

namespace sheaf::trace {
namespace {

void add_path(Value& json, std::string path) {
    if (path.empty() || json.find("path") != nullptr) return;
    if (auto* record = std::get_if<Value::Record>(&json.data)) record->push_back({"path", {std::move(path)}});
}

void add_paths_to_list(Value& json, std::string_view list_name, std::uint32_t connection, const GuidNames& names) {
    for (Value::Field& field : std::get<Value::Record>(json.data)) {
        auto* list = field.name == list_name ? std::get_if<Value::List>(&field.value.data) : nullptr;
        if (list == nullptr) continue;
        for (Value& item : *list) {
            const Value* guid = item.find("guid");
            const auto* number = guid != nullptr ? guid->as<std::uint64_t>() : nullptr;
            if (number != nullptr) add_path(item, names.path_of(connection, {*number}));
        }
    }
}

}  // namespace

void mark_as_excerpt(Value& header) {
    if (header.find("excerpt") == nullptr) std::get<Value::Record>(header.data).push_back({"excerpt", {true}});
}

std::string json_with_paths(Record record, const GuidNames& names) {
    if (const auto* bunch = std::get_if<Bunch>(&record.content)) {
        add_path(record.json, names.path_of(bunch->connection, bunch->actor));
        add_paths_to_list(record.json, "exports", bunch->connection, names);
        add_paths_to_list(record.json, "blocks", bunch->connection, names);
    } else if (const auto* event = std::get_if<Event>(&record.content)) {
        add_path(record.json, names.path_of(event->connection, event->guid));
    }
    return detail::to_json(record.json);
}

}  // namespace sheaf::trace
