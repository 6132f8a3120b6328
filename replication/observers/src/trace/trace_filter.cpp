#include <sheaf/observers/trace_filter.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::detail {
namespace {

/// Zero or empty if the record has none of that type.
template <class T>
T filtered_member(const Value::Record& fields, std::string_view name) {
    const auto field = std::ranges::find(fields, name, &Value::Field::name);
    const T* value = field != fields.end() ? field->value.template as<T>() : nullptr;
    return value != nullptr ? *value : T{};
}

std::string_view without_spaces(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

Result<TraceFilter> TraceFilter::parse(std::string_view text) {
    TraceFilter filter;
    filter.text_ = text;
    while (!text.empty()) {
        const std::string_view term = text.substr(0, text.find(','));
        text.remove_prefix(std::min(text.size(), term.size() + 1));
        const std::size_t equals = term.find('=');
        const std::string_view key = without_spaces(term.substr(0, equals));
        const std::string_view name = equals == std::string_view::npos ? "" : without_spaces(term.substr(equals + 1));
        Names* names = nullptr;
        if (key == "conn") names = &filter.connections_;
        if (key == "class") names = &filter.classes_;
        if (key == "actor") names = &filter.actors_;
        if (names == nullptr || name.empty()) {
            return Error{
                fmt::format("the trace filter has '{}' where conn=, class= or actor= and a name belong", term)};
        }
        names->emplace(name);
    }
    return filter;
}

bool TraceFilter::keeps_connection(std::uint64_t connection) const {
    return connections_.empty() || connection == 0 || chosen_connections_.contains(connection);
}

bool TraceFilter::keeps_object(std::uint64_t guid) const {
    return (classes_.empty() && actors_.empty()) || chosen_guids_.contains(guid);
}

bool TraceFilter::names_actor(std::uint64_t guid, std::string_view path) const {
    return actors_.contains(std::to_string(guid)) || actors_.contains(path.substr(path.rfind('/') + 1));
}

bool TraceFilter::keeps(const TracedBunch& bunch) {
    if (classes_.empty() && actors_.empty()) return keeps_connection(bunch.connection);
    // A client's trace has no `object` records to learn from.
    const std::uint64_t actor = bunch.actor.value;
    for (const TracedExport& entry : bunch.exports) {
        if (names_actor(entry.guid.value, entry.name)) chosen_guids_.insert(entry.guid.value);
    }
    for (const TracedBlock& block : bunch.blocks) {
        const bool is_named =
            block.guid == bunch.actor && names_actor(actor, fmt::format("{}_{}", block.class_name, actor));
        if (is_named || classes_.contains(block.class_name)) chosen_guids_.insert(actor);
    }
    if (!keeps_object(actor)) return false;
    for (const TracedBlock& block : bunch.blocks) chosen_guids_.insert(block.guid.value);
    return keeps_connection(bunch.connection);
}

bool TraceFilter::keeps(std::string_view type, const Value::Record& fields) {
    if (text_.empty()) return true;
    const auto connection = filtered_member<std::uint64_t>(fields, "conn");
    const auto guid = filtered_member<std::uint64_t>(fields, "guid");
    if (type == "connection") {
        if (connections_.contains(std::to_string(connection)) ||
            connections_.contains(filtered_member<std::string>(fields, "name"))) {
            chosen_connections_.insert(connection);
        }
        return true;
    }
    if (type == "object") {
        const auto actor = filtered_member<std::uint64_t>(fields, "actor");
        const bool is_chosen = classes_.contains(filtered_member<std::string>(fields, "class")) ||
                               chosen_guids_.contains(actor) ||
                               (guid == actor && names_actor(guid, filtered_member<std::string>(fields, "path")));
        if (actor != 0 && is_chosen) chosen_guids_.insert({guid, actor});
        return true;
    }
    return keeps_connection(connection) && (guid == 0 || type == "export" || keeps_object(guid));
}

}  // namespace sheaf::detail
