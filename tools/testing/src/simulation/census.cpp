#include "simulation/census.hpp"

#include "simulation/schema.hpp"

#include <sheaf/core/detail/test_hooks.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <cassert>
#include <functional>
#include <span>

namespace sheaf::detail::simulation {
namespace {

/// The innermost elements, so that both more lists and longer ones show.
std::size_t count_parts(const Value& value) {
    std::size_t count = 0;
    if (const auto* list = value.as<Value::List>()) {
        for (const Value& element : *list) count += std::max<std::size_t>(count_parts(element), 1);
    } else if (const auto* record = value.as<Value::Record>()) {
        for (const Value::Field& field : *record) count += count_parts(field.value);
    }
    return count;
}

/// Elements that hold no list themselves count as one each, though a vector or a map's entry reads as a list too.
std::size_t count_elements(const Object& object, const Property& member) {
    const Value value = value_of_member(object, member);
    const std::string signature = signature_of(*member.type);
    const std::size_t first_list = signature.find("list of");
    const bool is_flat =
        (member.is_container() ? first_list : signature.find("list of", first_list + 1)) == std::string::npos;
    const auto* list = value.as<Value::List>();
    return is_flat && list != nullptr ? list->size() : count_parts(value);
}

}  // namespace

std::string Gauge::describe() const {
    const std::string side = is_on_client ? " on a client" : " on the server";
    switch (kind) {
        case Kind::objects: return "the number of " + name + " objects" + side;
        case Kind::elements: return "the number of elements in " + name + side;
        case Kind::timers: return "the number of timers" + side;
        case Kind::queue: break;
    }
    return "the server's queue of reliable calls, in KiB,";
}

const std::vector<const Property*>& Census::lists_of(const Class& type) {
    const auto [entry, is_new] = lists_.try_emplace(&type);
    if (!is_new) return entry->second;
    for (const auto* members : {&type.info().properties, &type.info().fields}) {
        for (const Property& member : *members) {
            if (is_added_by_sheaf(member.name) || member.kind == PropertyKind::number) continue;
            if (member.is_container() || signature_of(*member.type).find("list of") != std::string::npos)
                entry->second.push_back(&member);
        }
    }
    return entry->second;
}

void Census::count(const Engine& engine) {
    const bool is_client = engine.net_mode() == NetMode::client;
    std::map<Gauge, std::size_t> amounts{{{is_client, Gauge::Kind::timers, "timers"}, count_timers(engine)}};
    lists_.clear();
    for (const Object* object : live_objects(engine)) {
        const std::string& class_name = object->type().class_name();
        ++amounts[{is_client, Gauge::Kind::objects, class_name}];
        for (const Property* member : lists_of(object->type()))
            amounts[{is_client, Gauge::Kind::elements, class_name + "." + member->name}] +=
                count_elements(*object, *member);
    }
    for (const auto& [gauge, amount] : amounts) note(gauge, amount);
}

void Census::note(const Gauge& gauge, std::size_t amount) {
    assert(rounds_ > 0);
    std::vector<std::size_t>& readings = readings_[gauge];
    readings.resize(rounds_);
    readings.back() = std::max(readings.back(), amount);
}

std::vector<Census::Trend> Census::rising() const {
    constexpr std::size_t quarters = 4;
    assert(rounds_ >= quarters);
    std::vector<Trend> trends;
    for (const auto& [gauge, readings] : readings_) {
        if (readings.size() < rounds_) continue;
        Trend trend{gauge, {}, readings.front(), readings.back()};
        for (std::size_t i = 0; i < quarters; ++i) {
            const std::size_t begin = rounds_ * i / quarters;
            trend.floors.push_back(
                std::ranges::min(std::span(readings).subspan(begin, rounds_ * (i + 1) / quarters - begin)));
        }
        if (std::ranges::adjacent_find(trend.floors, std::greater_equal()) == trend.floors.end())
            trends.push_back(std::move(trend));
    }
    return trends;
}

}  // namespace sheaf::detail::simulation
