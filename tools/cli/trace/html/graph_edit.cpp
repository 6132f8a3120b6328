#include "html/graph_edit.hpp"

#include <array>
#include <utility>

namespace sheaf::trace {
namespace {

template <class T>
const T* member_as(const Value& record, std::string_view name) {
    const Value* member = record.find(name);
    return member != nullptr ? member->as<T>() : nullptr;
}

}  // namespace

Value GraphEdit::to_record() && {
    constexpr std::array layer_names{"own", "wire", "why", "local"};
    constexpr std::array kind_names{"update", "reset", "remove"};
    Value::Record record{{"type", {std::string("edit")}},
                         {"tick", {tick}},
                         {"layer", {std::string(layer_names.at(static_cast<std::size_t>(layer)))}},
                         {"conn", {std::uint64_t{connection}}},
                         {"key", {std::move(key)}}};
    if (kind != Kind::update) record.push_back({"kind", {std::string(kind_names.at(static_cast<std::size_t>(kind)))}});
    if (!facts.empty()) record.push_back({"facts", {std::move(facts)}});
    if (!values.empty()) record.push_back({"values", {std::move(values)}});
    return {std::move(record)};
}

void GraphState::Property::take(Value next) {
    const auto* replace = member_as<bool>(next, "replace");
    const auto* set = member_as<Value::List>(next, "set");
    const auto* removed = member_as<Value::List>(next, "remove");
    is_container = replace != nullptr && set != nullptr && removed != nullptr;
    if (!is_container || *replace) elements.clear();
    if (!is_container) {
        value = std::move(next);
        return;
    }
    for (const Value& element : *removed) {
        if (const auto* id = element.as<std::uint64_t>()) elements.erase(*id);
    }
    for (const Value& element : *set) {
        if (const auto* id = member_as<std::uint64_t>(element, "id")) elements[*id] = element;
    }
}

void GraphState::apply(GraphEdit edit) {
    const std::tuple place{edit.layer, edit.connection, edit.key};
    if (edit.kind == GraphEdit::Kind::remove) {
        entries_.erase(place);
        return;
    }
    const auto [found, is_new] = entries_.try_emplace(place);
    Entry& entry = found->second;
    if (is_new || edit.kind == GraphEdit::Kind::reset) {
        entry.tick = edit.tick;
        entry.properties.clear();
    }
    for (Value::Field& fact : edit.facts) entry.facts[fact.name] = std::move(fact.value);
    for (Value::Field& field : edit.values) {
        Property& property = entry.properties[field.name];
        property.tick = edit.tick;
        property.take(std::move(field.value));
    }
}

void GraphState::drain(const GraphEditSink& sink) {
    for (auto& [place, entry] : std::exchange(entries_, {})) {
        const auto& [layer, connection, key] = place;
        GraphEdit creation{entry.tick, layer, connection, key};
        for (auto& [name, fact] : entry.facts) creation.facts.push_back({name, std::move(fact)});
        sink(std::move(creation));

        for (auto& [name, property] : entry.properties) {
            if (property.is_container) {
                Value::List set;
                for (auto& [id, element] : property.elements) set.push_back(std::move(element));
                property.value = {
                    Value::Record{{"replace", {true}}, {"set", {std::move(set)}}, {"remove", {Value::List{}}}}};
            }
            GraphEdit update{property.tick, layer, connection, key};
            update.values.push_back({name, std::move(property.value)});
            sink(std::move(update));
        }
    }
}

}  // namespace sheaf::trace
